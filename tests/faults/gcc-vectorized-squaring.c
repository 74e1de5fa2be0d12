/* GCC vectorises a reduction that uses its own value twice. Modelled on GCC PR111764. */
#include <stdio.h>

short power = 2;

int main(void) {
  for (int step = 0; step < 9; step++)
    power = power * power;
  printf("checksum = %X\n", power);
  return 0;
}
