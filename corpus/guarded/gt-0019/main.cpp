/* Only a catch block calls the sink. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

struct Rejected {};

const char *split_record(const char *line) {
  const char *separator = strchr(line, '=');
  if (!separator) throw Rejected();
  return separator + 1;
}

void parse_record(const char *line) {
  try {
    puts(split_record(line));
  } catch (const Rejected &) {
    store_field(line);
  }
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
