/* The arguments of a call are evaluated in any order, and here the order shows. */
#include <stdio.h>
static int counter;
static int next(void) { return ++counter; }
int main(void) { printf("checksum = %d\n", next() * 10 + next()); return 0; }
