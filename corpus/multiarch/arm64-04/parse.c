/* Only parse_record is exported. */
#include <stdio.h>
#include <string.h>

__attribute__((visibility("hidden")))
void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) { store_field(line); }
