/* GCC's folder pushes a wrapping unsigned multiplication into both arms of a maximum, so the other arm wins. */
#include <stdint.h>
#include <stdio.h>

static const uint32_t bytes_per_pixel = 4;
uint32_t width = 0x10000003;
uint32_t height = 26;

int main(void) {
  uint32_t size = (width * 4 > height * 12 ? width * 4 : height * 12) * bytes_per_pixel;
  printf("checksum = %X\n", size);
  return 0;
}
