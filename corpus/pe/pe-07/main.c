/* The sink runs only when GetEnvironmentVariableA finds a variable. */
#include <stdio.h>
#include <string.h>
#include <windows.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) {
  char value[8];
  if (GetEnvironmentVariableA("RECORD_FIELDS", value, sizeof value) != 0) store_field(line);
  puts(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
