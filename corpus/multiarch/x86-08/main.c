/* A helper returns an error for anyone but the superuser, and its caller gives up on that. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

int open_store(void) {
  if (geteuid() == 0) return 0;
  puts("refused");
  return -1;
}

void parse_record(const char *line) {
  if (open_store() < 0) return;
  store_field(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
