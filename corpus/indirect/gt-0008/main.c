/* The pointers in `commands` exist only once the loader has relocated the program to a random base. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void save_text(const char *text) { store_field(text); }

void show_place(const char *text) { printf("%s %p\n", text, (void *)show_place); }

const struct command {
  const char *verb;
  void (*run)(const char *);
} commands[] = {{"save", save_text}, {"where", show_place}, {NULL, NULL}};

void run_command(const char *verb, const char *text) {
  for (const struct command *command = commands; command->verb; command++)
    if (strcmp(command->verb, verb) == 0) command->run(text);
}

int main(int argc, char **argv) {
  if (argc > 2) run_command(argv[1], argv[2]);
  return 0;
}
