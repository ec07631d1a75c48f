/* A chain of calls, in a program that is stripped after linking. */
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

void read_records(int count, char **lines) {
  for (int i = 0; i < count; i++) parse_record(lines[i]);
}

int main(int argc, char **argv) {
  read_records(argc - 1, argv + 1);
  return 0;
}
