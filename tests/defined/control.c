/* Jumps, calls, variable arguments and the expressions that only GNU C has. */
int printf(const char *, ...);

struct pair { long a, b; };

static int classify(int n) {
  int score = 0;
  switch (n) {
  case -1: score++;
  case 0: return score;
  default: score += 10;
  case 5 ... 9: score += 100; break;
  case 'a': { int twice = 2 * n; score = twice; }
  }
  return score;
}

static void unrolled(char *to, const char *from, int count) {
  int rounds = (count + 2) / 3;
  switch (count % 3)
    do {
    case 0: *to++ = *from++;
    case 2: *to++ = *from++;
    case 1: *to++ = *from++;
    } while (--rounds > 0);
}

static double total(const char *kinds, ...) {
  __builtin_va_list list, copy;
  __builtin_va_start(list, kinds);
  __builtin_va_copy(copy, list);
  double sum = __builtin_va_arg(copy, int);
  for (; *kinds; kinds++)
    sum += *kinds == 'i' ? __builtin_va_arg(list, int)
         : *kinds == 'd' ? __builtin_va_arg(list, double) : __builtin_va_arg(list, struct pair).b;
  __builtin_va_end(copy);
  __builtin_va_end(list);
  return sum;
}

static int count(void) { static int calls = 10; return calls++; }
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static int (*const functions[])(int) = {classify, &fibonacci};

int main(void) {
  for (int n = -1; n < 100; n += n < 10 ? 1 : 87) {
    if (n % 3 == 2) continue;
    printf("%d ", (*functions[0])(n));
  }
  char text[8];
  unrolled(text, "unrolls", 8);
  printf("%s %d %g %s\n", text, functions[1](10), total("idp", 'a', 0.5f, (struct pair){1, 2}), __func__);
  int i = 0;
  goto middle;
  while (i < 5) {
    i += 2;
  middle:
    i += ({ int step = count(); if (step > 11) goto done; step - 10; });
  }
done:
  asm("" : "+r"(i));
  __auto_type wide = i + 1L;
  __typeof__(wide) other = count() ?: -1;
  printf("%ld %ld %d %d\n", wide, other, _Generic(wide, int: 1, long: 2, default: 3), __builtin_choose_expr(sizeof i == 4, 4, 0.0));
  return i;
}
