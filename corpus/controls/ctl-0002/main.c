/* The program is stripped and the sink is asked by name, so nothing says which function it is. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) store_field(argv[i]);
  return 0;
}
