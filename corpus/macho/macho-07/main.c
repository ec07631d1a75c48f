/* The sink runs only for the superuser. The user's number waits in a stack slot. */
unsigned geteuid(void);
int printf(const char *, ...);
int puts(const char *);
char *strcpy(char *, const char *);

static
void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

static void parse_record(const char *line) {
  unsigned user = geteuid();
  puts(line);
  if (user == 0) store_field(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
