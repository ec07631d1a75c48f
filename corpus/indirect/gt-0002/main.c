/* The input picks a function, and only a pointer leads to it. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

typedef void (*action)(const char *);

void echo_text(const char *text) { puts(text); }

void save_text(const char *text) { store_field(text); }

action choose_action(const char *verb) { return verb[0] == 's' ? save_text : echo_text; }

void apply_action(action chosen, const char *text) { chosen(text); }

int main(int argc, char **argv) {
  if (argc > 2) apply_action(choose_action(argv[1]), argv[2]);
  return 0;
}
