#include <stdio.h>
int main(void) { printf("checksum = %d\n", 2); return 0; }
