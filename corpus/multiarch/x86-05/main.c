/* A callback's address is a distance from the global offset table, added to a register. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *pending;

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

static void flush_record(void) { store_field(pending); }

void parse_record(const char *line) {
  pending = line;
  atexit(flush_record);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
