/* The index stays inside the whole array, but leaves its row. */
#include <stdio.h>
int grid[2][3], column = 3;
int main(void) {
  grid[0][column] = 1;
  printf("checksum = %d\n", grid[1][0]);
  return 0;
}
