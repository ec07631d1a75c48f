/* In a universal file, the sink is dead in the first slice and live in the second, for arm64. */
int printf(const char *, ...);
int puts(const char *);
char *strcpy(char *, const char *);

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

static void parse_record(const char *line) {
#ifdef __aarch64__
  store_field(line);
#endif
  puts(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
