/* The unused sink lies between live functions, in compressed instructions, and nothing records its bounds. */
#include <stdio.h>
#include <string.h>

int count_text(const char *text) { return printf("%zu\n", strlen(text)); }

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) {
  if (count_text(line) > 0) puts(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
