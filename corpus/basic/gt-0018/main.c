/* The optimiser removes the only call and then the sink, which debug information still declares. */
#include <stdio.h>
#include <string.h>

__attribute__((noinline)) static void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

static int field_width(int version) { return version * 8; }

__attribute__((noinline)) void parse_record(const char *line) {
  if (field_width(2) > 32) store_field(line);
  puts(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
