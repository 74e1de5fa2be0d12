/* GCC's wide integers divide the least value of a 100-bit type wrongly. Modelled on GCC PR110731. */
#include <stdio.h>

int main(void) {
  struct {
    __int128 amount : 100;
  } debt = {-((__int128)1 << 99)};
  __int128 share = debt.amount / 4;
  printf("checksum = %llX\n", (unsigned long long)(share >> 64));
  return 0;
}
