/* A wrapper ends the program for anyone but the superuser, two calls above the sink. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void require_superuser(void) {
  if (geteuid() == 0) return;
  puts("refused");
  exit(0);
}

void parse_record(const char *line) {
  puts(line);
  store_field(line);
}

int main(int argc, char **argv) {
  require_superuser();
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
