/* GCC's block vectoriser moves a load of a group over a store that it may alias. Modelled on GCC PR111137. */
#include <stdio.h>

unsigned grid[4][8];
short lane;
volatile int origin = 0;

__attribute__((noinline)) void toggle(void) {
  int first = origin;
  for (int pass = 0; pass < 2; pass++)
    for (lane = 1; lane >= 0; lane--) {
      grid[0][2 * lane + 1] = 0;
      grid[first + lane][0] ^= 6;
      grid[0][2 * lane + 2] = 0;
      grid[first + lane][1] ^= 6;
    }
}

int main(void) {
  toggle();
  printf("checksum = %X\n", grid[0][1]);
  return 0;
}
