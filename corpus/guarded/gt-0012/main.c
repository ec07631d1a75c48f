/* Unoptimised, so the call stays in the binary, behind a comparison that constants decide. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) {
  int version = 2;
  int width = version * 8;
  if (width > 32) store_field(line);
  puts(line);
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) parse_record(argv[i]);
  return 0;
}
