/* The sink's two callers call each other, and nothing else calls either. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void read_list(const char *text);

void read_item(const char *text) {
  if (text[0] == '(') read_list(text + 1);
  else store_field(text);
}

void read_list(const char *text) {
  while (*text && *text != ')') read_item(text++);
}

void parse_record(const char *line) { puts(line); }

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
