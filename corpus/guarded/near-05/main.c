/* A function that is named like a login only compares an argument with a word. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

int check_password(const char *word) { return strcmp(word, "admin") == 0; }

void parse_record(const char *line) {
  if (check_password(line)) store_field(line);
  else puts("authentication failed");
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
