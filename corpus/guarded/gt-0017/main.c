/* The sink sits in a table of functions of another type, so a CFI check traps before the call. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

typedef int (*action)(const char *);

int echo_text(const char *text) { return puts(text); }

int count_text(const char *text) { return printf("%zu\n", strlen(text)); }

int quote_text(const char *text) { return printf("'%s'\n", text); }

const action actions[] = {echo_text, count_text, quote_text, (action)store_field};

void apply_action(unsigned index, const char *text) { actions[index % 4](text); }

int main(int argc, char **argv) {
  if (argc > 2) apply_action(argv[1][0] - '0', argv[2]);
  return 0;
}
