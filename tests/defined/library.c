/* Formats, strings and the heap. */
int printf(const char *, ...), snprintf(char *, unsigned long, const char *, ...), puts(const char *), putchar(int);
void *calloc(unsigned long, unsigned long), *realloc(void *, unsigned long), free(void *);

int main(void) {
  printf("[%5d|%-5d|%05d|%+d|% d|%.3d|%8.3d|%.0d]\n", 42, 42, -42, 42, 42, -7, 7, 0);
  printf("[%#x|%#X|%#o|%#o|%08x|%hhd|%hu|%lld|%zu|%%]\n", 255, 0, 8, 0, 0xbeef, 200, 70000, -1LL, sizeof(int));
  printf("[%c|%3c|%s|%6s|%-6.2s|%*d|%.*s]\n", 'a', 'b', "text", "ab", "abc", -4, 1, 1, "xy");
  double numbers[] = {0, -0.0, 0.5, 2.5, 0.00001234, 999999.5, 123456789, 1e100, 1 / 3.0, -__builtin_inf()};
  for (int i = 0; i < 10; i++) {
    double x = numbers[i];
    printf("[%f|%.0f|%#.0f|%e|%+.1E|%g|%.10g|%#.3g|%012.2f|%-9G]\n", x, x, x, x, x, x, x, x, x, x);
  }
  char text[24], *end = __builtin_stpcpy(text, "one");
  __builtin_strncat(__builtin_strcat(end, " two"), " three", 3);
  __builtin_memmove(text + 1, text, 4);
  puts(text);
  printf("%zu %td %td %s\n", __builtin_strlen(text), __builtin_strchr(text, 't') - text, __builtin_strrchr(text, 't') - text, __builtin_strstr(text, "wo"));
  printf("%zu %zu %s %d\n", __builtin_strspn(text, "no"), __builtin_strcspn(text, "w"), __builtin_strpbrk(text, "hw"), !__builtin_memchr(text, 'w', 3));
  printf("%d %d %d\n", __builtin_strcmp(text, "p") < 0, __builtin_strncmp(text, "oox", 2), __builtin_memcmp("\377", "a", 1) > 0);
  __builtin_strncpy(text, "ab", 5);
  putchar('0' + text[4]);
  int length = snprintf(text, 4, "%d", 123456);
  printf("%d %s\n", length, text);
  char **list = calloc(2, sizeof *list);
  list[1] = __builtin_memset(__builtin_alloca(3), 'z', 3);
  list = realloc(list, 100);
  printf("%d %.3s\n", !list[0], list[1]);
  free(list);
  return 0;
}
