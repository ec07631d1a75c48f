/* The call is behind a bit of a read-only word, and that bit is clear. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

static const unsigned features[] = {0x5, 0x2};

void parse_record(const char *line) {
  const unsigned *enabled = features;
  if (*enabled & 0x2) store_field(line);
  puts(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
