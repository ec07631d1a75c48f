/* The sink is asked by name, and is a static function whose symbol was stripped. */
int printf(const char *, ...);
int strcmp(const char *, const char *);
char *strcpy(char *, const char *);

static
void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) {
  if (strcmp(line, "-") != 0) store_field(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
