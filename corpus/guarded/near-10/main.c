/* The indirect call has a CFI check, and the sink has the type that it admits. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void echo_text(const char *text) { puts(text); }

void quote_text(const char *text) { printf("'%s'\n", text); }

void (*const actions[])(const char *) = {echo_text, quote_text, store_field};

void apply_action(unsigned index, const char *text) { actions[index % 3](text); }

int main(int argc, char **argv) {
  if (argc > 2) apply_action(argv[1][0] - '0', argv[2]);
  return 0;
}
