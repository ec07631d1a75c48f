/* Only the list of function starts and the unwind table know the unused sink. */
int printf(const char *, ...);
char *strcpy(char *, const char *);

__attribute__((used)) static
void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

static void parse_record(const char *line) { printf("[%s]\n", line); }

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
