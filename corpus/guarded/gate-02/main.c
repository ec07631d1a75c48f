/* Only a read of the environment writes the flag that guards the sink. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

static int keeps_fields;

void read_settings(void) { keeps_fields = getenv("RECORD_FIELDS") != NULL; }

void parse_record(const char *line) {
  if (keeps_fields) store_field(line);
  puts(line);
}

int main(int argc, char **argv) {
  read_settings();
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
