/* GCC takes a narrow sum in a loop's exit test for one that cannot wrap. Modelled on GCC PR111445. */
#include <stdio.h>

unsigned char top = 255;
short delay;
int calls;

__attribute__((noinline)) void tick(void) {
  if (++calls > 9)
    __builtin_trap();
}

int main(void) {
  int base = 0;
  for (; delay >= 0; delay--)
    base = top;
  for (unsigned char step = 0; (unsigned char)(base - 255) + step <= 2; step++)
    tick();
  printf("checksum = %d\n", calls);
  return 0;
}
