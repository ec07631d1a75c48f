/* The sink runs only for the superuser. The code has landing marks and signed return addresses. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

int is_superuser(void) { return geteuid() == 0; }

void parse_record(const char *line) {
  if (is_superuser()) store_field(line);
  puts(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
