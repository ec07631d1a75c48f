/* A landing pad calls the sink's caller, and so does the ordinary way out of the function. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void flush_record(const char **line) { store_field(*line); }

void parse_record(const char *line) {
  const char *pending __attribute__((cleanup(flush_record))) = line;
  puts(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
