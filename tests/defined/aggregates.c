/* Initialisers, structures, unions, bit-fields, enumerations and arrays of variable length. */
int printf(const char *, ...);

struct point { short x, y; };
struct shape { char name[6]; struct point corners[2]; union { int area; float ratio; }; struct { char a, b; }; };
struct bits { int a : 3; unsigned b : 7; _Bool c : 1; int : 0; long d : 20; unsigned long e : 40; };
struct list { int length; short items[]; };
enum colour { RED, GREEN = 5, BLUE };
enum __attribute__((packed)) small { LOW = -1, HIGH = 100 };

struct shape shapes[] = {{"one", 1, 2, 3, 4, 5}, [2] = {.corners[1].y = 9, .ratio = 0.5f, .b = 7, .name = {'x'}}};
int table[2][4] = {[0][1] = 1, 2, 3, 4, [1][2 ... 3] = 8};
struct list primes = {3, {2, 3, 5}};
struct point *origin = &(struct point){.y = -1};
short *inside = &shapes[0].corners[1].x + 1;
const char *words[] = {"ab" "c", &"def"[1]};

static struct point swap(struct point p) { return (struct point){p.y, p.x}; }

static long sum(int rows, int columns, int grid[rows][columns]) {
  long total = sizeof *grid;
  for (int (*row)[columns] = grid; row - grid < rows; row++)
    total += (*row)[columns - 1];
  return total;
}

int main(void) {
  for (int i = 0; i < 3; i++)
    printf("%s %d %d %x %d\n", shapes[i].name, shapes[i].corners[0].y, shapes[i].corners[1].y, shapes[i].area, shapes[i].b);
  printf("%ld %d %d %d %s %s\n", sum(2, 4, table), primes.items[2], origin->y, *inside, words[0], words[1]);
  struct point p = {1, 2}, pair[2] = {swap(p), p};
  p = p.x ? swap(pair[1]) : p;
  printf("%d %d %d\n", p.x, pair[0].y, swap(p).x);
  struct bits b = {3, 127, 2, -5, 1};
  b.a++, b.b += 3, b.d *= 1000, b.e -= 2;
  printf("%d %d %d %d %lu %d\n", b.a, b.b, b.c, (int)b.d, (unsigned long)b.e, b.b - 3 < 0);
  printf("%d %d %d\n", b.a = 13, BLUE, (enum colour)-1 > 0);
  printf("%zu %zu %zu %zu\n", sizeof b, sizeof shapes, sizeof(enum small), __builtin_offsetof(struct shape, corners[1].y));
  int n = 2;
  typedef char row[n + 1];
  n = 5;
  row rows[n];
  rows[4][2] = 1;
  printf("%zu %d %zu\n", sizeof rows, rows[4][2], sizeof L"wide");
  return 0;
}
