/* The environment names the handler, which dlsym finds among the program's own exports. */
void *dlopen(const char *, int);
void *dlsym(void *, const char *);
char *getenv(const char *);
int printf(const char *, ...);
char *strcpy(char *, const char *);

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void echo_text(const char *text) { printf("%s\n", text); }

static const char *handler_name(void) {
  const char *name = getenv("RECORD_HANDLER");
  return name ? name : "echo_text";
}

int main(int argc, char **argv) {
  void (*handler)(const char *) = dlsym(dlopen(0, 1), handler_name());
  if (handler && argc > 1) handler(argv[1]);
  return 0;
}
