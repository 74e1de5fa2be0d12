/* GNU vectors. */
int printf(const char *, ...);

typedef int ints __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));
typedef unsigned char bytes __attribute__((vector_size(16)));
typedef short shorts __attribute__((vector_size(8)));

ints start = {1, -2, 3};

static void show(ints v) { printf("%d %d %d %d\n", v[0], v[1], v[2], v[3]); }

int main(void) {
  ints a = start, b = {5, 6, 7, 8};
  show(a * b - 1), show(100 / b), show(-a ^ ~b), show(b << 2 >> (b - 5)), show(a < b - 4);
  a += b;
  a[3] = (a % b)[0];
  show(a);
  floats f = __builtin_convertvector(a, floats) / 4;
  show(f > 1), show(__builtin_convertvector(-f, ints)), show((ints)f);
  bytes c = (bytes)b;
  show((ints)(c * 200 + 255));
  show(__builtin_shufflevector(a, b, 7, 0, 4, 1));
  shorts s = (shorts)0x0004000300020001L;
  printf("%d %lx %zu\n", s[2], (long)(s + s), sizeof c);
  return 0;
}
