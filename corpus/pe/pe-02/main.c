/* Nothing but its own unwind entry holds the sink's address. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) { printf("%d\n", (int)strlen(line)); }

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
