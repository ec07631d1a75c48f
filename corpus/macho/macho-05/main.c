/* An initialiser, which only __mod_init_func lists, calls the sink. */
int printf(const char *, ...);
int puts(const char *);
char *strcpy(char *, const char *);

static
void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

__attribute__((constructor)) static void open_journal(int argc, char **argv) {
  if (argc > 1) store_field(argv[1]);
}

int main(void) { return puts("ready") < 0; }
