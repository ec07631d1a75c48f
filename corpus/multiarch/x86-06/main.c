/* The call is one case of a switch, whose table holds distances from the global offset table. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) {
  switch (line[0]) {
  case 'a': puts(line); break;
  case 'b': printf("'%s'\n", line); break;
  case 'c': printf("%zu\n", strlen(line)); break;
  case 'd': putchar(line[1]); break;
  case 'e': store_field(line); break;
  case 'f': fflush(stdout); break;
  }
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
