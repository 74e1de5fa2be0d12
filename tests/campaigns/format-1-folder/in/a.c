#include <stdio.h>
int main(void) { printf("checksum = %d\n", 1); return 0; }
