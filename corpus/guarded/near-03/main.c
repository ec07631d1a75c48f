/* The sink runs for everyone but the superuser. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) {
  if (geteuid() == 0) {
    puts("refusing to run as the superuser");
    return;
  }
  store_field(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
