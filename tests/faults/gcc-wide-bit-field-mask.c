/* GCC's store merging masks a field of more than 64 bits with a 64-bit mask. Modelled on GCC PR111015. */
#include <stdio.h>

struct packet {
  unsigned kind : 3, port : 5;
  unsigned __int128 body : 75;
} sent;

__attribute__((noinline)) void fill(unsigned char kind, unsigned char port, unsigned __int128 body) {
  sent.kind = kind;
  sent.port = port;
  sent.body = body;
}

volatile long seed = -2;

int main(void) {
  fill(seed, seed, seed);
  unsigned __int128 body = sent.body;
  printf("checksum = %X %X\n", (unsigned)(body >> 64), (unsigned)body);
  return 0;
}
