/* The sink runs only when a variable of the environment holds a certain word. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) {
  const char *mode = getenv("RECORD_MODE");
  if (mode && strcmp(mode, "fields") == 0) store_field(line);
  else puts(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
