/* GCC's summary of a callee comes after its stores are merged, so it kills a bit that is kept. Modelled on GCC PR111613. */
#include <stdio.h>
#include <stdlib.h>

struct mode {
  unsigned read : 1, write : 1, run : 1;
};

static __attribute__((noinline)) void open_up(struct mode *mode) {
  mode->read = 1;
  mode->write = 1;
}

static __attribute__((noinline)) struct mode *script(void) {
  struct mode *mode = malloc(sizeof *mode);
  mode->run = 1;
  open_up(mode);
  return mode;
}

int main(void) {
  printf("checksum = %d\n", script()->run);
  return 0;
}
