/* One caller of the sink checks the user, and another does not. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) {
  if (geteuid() == 0) store_field(line);
}

void restore_record(const char *line) {
  puts("restoring");
  store_field(line);
}

int main(int argc, char **argv) {
  if (argc > 2 && strcmp(argv[1], "-r") == 0) restore_record(argv[2]);
  else if (argc > 1) parse_record(argv[1]);
  return 0;
}
