/* A pointer in small data, with no relocation, is read relative to gp. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void save_text(const char *text) { store_field(text); }

char last_line[256] = "none";
void (*on_record)(const char *) = save_text;

void parse_record(const char *line) { on_record(strncpy(last_line, line, sizeof last_line - 1)); }

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
