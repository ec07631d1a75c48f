/* The password is hashed, but only an error of crypt keeps the sink from running. */
#include <crypt.h>
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) {
  const char *hashed = crypt(line, "$5$near06$");
  if (!hashed) return;
  puts(hashed);
  store_field(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
