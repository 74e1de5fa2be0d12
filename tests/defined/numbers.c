/* Conversions, wide integers, floating arithmetic and the builtins on numbers. */
int printf(const char *, ...);

static void show(unsigned __int128 n) { printf("%lx:%lx\n", (unsigned long)(n >> 64), (unsigned long)n); }

int main(void) {
  signed char small = -4;
  unsigned short middle = 65535;
  unsigned large = 4000000000;
  printf("%d %d %d %d %d\n", small < large, small < (long)large, -middle < 0, ~middle, (_Bool)0.1);
  printf("%d %d %d %u %zu %zu\n", -7 / 2, -7 % 2, small >> 1, large << 3, sizeof 2147483648, sizeof 0x80000000);
  small *= 1.75, middle += 2, large /= -1;
  printf("%d %d %u %d %d\n", small, middle, large, '\377', 'ab');
  __int128 wide = -((__int128)1 << 100) / 12345;
  show(wide), show(wide % 1000), show((unsigned __int128)wide * wide), show((unsigned __int128)wide >> 70), show(1e30);
  float third = 1.0f / 3;
  long double precise = 1 + 0x1p-60L;
  printf("%.10f %.17g %g %Lg\n", third, 0.1 + 0.2, (double)wide, (precise - 1) / 0x1p-60L);
  printf("%.1f %lu %d %u\n", (float)16777217, (unsigned long)1e19, (int)-2.9, (unsigned)-0.9);
  printf("%g %g %g %g %g\n", __builtin_sqrt(third), __builtin_floor(-third), __builtin_fmod(7.5, 2), __builtin_copysign(2, -0.0), __builtin_ldexp(3, 4));
  printf("%d %d %d\n", __builtin_isnan(__builtin_nan("")), !!__builtin_signbit(-third), __builtin_isless(third, 1));
  printf("%d %d %d %d %d %d\n", __builtin_clz(5), __builtin_ctzl(96), __builtin_popcountll(-1), __builtin_parity(7), __builtin_ffs(8), __builtin_clrsb(-2));
  printf("%x %x %d\n", __builtin_bswap16(0x1234), __builtin_bswap32(0x12345678), __builtin_abs(small));
  long edges[] = {-9223372036854775807 - 1, -129, -1, 0, 255, 9223372036854775807};
  for (int i = 0; i < 36; i++) {
    long a = edges[i / 6], b = edges[i % 6], sum;
    unsigned char difference;
    unsigned long product;
    int overflows = __builtin_saddl_overflow(a, b, &sum) + 2 * __builtin_sub_overflow(a, (unsigned long)b, &difference);
    overflows += 4 * __builtin_mul_overflow(a, b, &product);
    printf("%d %ld %d %lu\n", overflows, sum, difference, product);
  }
  return 0;
}
