/* Nothing calls the sink or takes its address. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) {
  const char *separator = strchr(line, '=');
  if (separator) puts(separator + 1);
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) parse_record(argv[i]);
  return 0;
}
