/* The sink is inlined into its one caller, and neither a symbol nor debug information records it. */
#include <stdio.h>
#include <string.h>

static inline __attribute__((always_inline))
void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) { store_field(line); }

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
