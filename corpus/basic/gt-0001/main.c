/* main calls the sink itself. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

int main(int argc, char **argv) {
  if (argc > 1) store_field(argv[1]);
  return 0;
}
