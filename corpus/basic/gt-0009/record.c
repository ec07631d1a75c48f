/* librecord.so */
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
