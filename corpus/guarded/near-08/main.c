/* The condition compares constants in stack slots, but sscanf is given one slot's address. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) {
  int width = 16;
  sscanf(line, "%d", &width);
  if (width > 32) store_field(line);
  puts(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
