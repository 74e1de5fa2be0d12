/* GCC's loop distribution splits a nest whose dependence lies in the outer loop. Modelled on GCC PR112281. */
#include <stdio.h>

struct slot {
  short : 8;
  int load;
};
struct slot carried, shelf[5] = {[4] = {0x77}};
int row, round;

int main(void) {
  for (row = 3; row != 0; row--)
    for (round = 0; round < 2; round++) {
      carried = shelf[row + 1];
      shelf[row] = carried;
      shelf[row + 1].load = 1;
    }
  printf("checksum = %X\n", carried.load);
  return 0;
}
