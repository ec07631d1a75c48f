/* The sink's caller is in a table of pointers that the loader rebases. */
int printf(const char *, ...);
int puts(const char *);
int strcmp(const char *, const char *);
char *strcpy(char *, const char *);

static
void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

static void save_text(const char *text) { store_field(text); }

static void echo_text(const char *text) { puts(text); }

static struct command {
  const char *name;
  void (*run)(const char *);
} volatile commands[] = {{"echo", echo_text}, {"save", save_text}};

int main(int argc, char **argv) {
  for (int i = 0; argc > 2 && i < 2; i++)
    if (strcmp(commands[i].name, argv[1]) == 0) commands[i].run(argv[2]);
  return 0;
}
