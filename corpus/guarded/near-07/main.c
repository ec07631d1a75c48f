/* The environment can turn the feature off. Unset, the variable leaves it on. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) {
  const char *setting = getenv("RECORD_FIELDS");
  if (!setting || setting[0] != '0') store_field(line);
  puts(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
