static int fold(int n) {
  return n * 2;
}

static int unroll(int n) {
  return n + 1;
}

int main(int count, char **words) {
  int sum = 0;
  for (int n = 0; n < 3; n++)
    sum += count > 1 ? unroll(n) : fold(n);
  return sum == 0;
}
