/* The environment names the handler, so only a run can tell whether the sink is called. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void echo_text(const char *text) { puts(text); }

int main(int argc, char **argv) {
  const char *name = getenv("RECORD_HANDLER");
  void (*handler)(const char *) = name ? dlsym(RTLD_DEFAULT, name) : NULL;
  for (int i = 1; handler && i < argc; i++) handler(argv[i]);
  return 0;
}
