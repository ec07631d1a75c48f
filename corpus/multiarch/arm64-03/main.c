/* The handler's name is formatted from an argument, and looked up among the program's exports. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void echo_field(const char *text) { puts(text); }

void parse_record(const char *line) {
  char name[64];
  snprintf(name, sizeof name, "%s_field", line);
  void (*handler)(const char *) = dlsym(RTLD_DEFAULT, name);
  if (handler) handler(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
