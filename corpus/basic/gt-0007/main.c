/* Direct calls in position-independent code. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) {
  const char *separator = strchr(line, '=');
  if (separator) store_field(separator + 1);
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) parse_record(argv[i]);
  return 0;
}
