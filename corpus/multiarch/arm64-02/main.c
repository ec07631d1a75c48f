/* Nothing calls the sink. It lies right after a live function whose last instruction calls exit. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void parse_record(const char *line) {
  puts(line);
  exit(0);
}

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
