/* The sink runs only after a password has been checked with crypt. */
#include <crypt.h>
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

static const char stored[] = "$5$gt0016$L85w62Ms6q5L2.2EDZm3CPD3klzimWrLrPxmwxA2fk2";

void parse_record(const char *word, const char *line) {
  const char *hashed = crypt(word, stored);
  if (!hashed || strcmp(hashed, stored) != 0) {
    puts("refused");
    return;
  }
  store_field(line);
}

int main(int argc, char **argv) {
  if (argc > 2) parse_record(argv[1], argv[2]);
  return 0;
}
