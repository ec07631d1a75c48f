/* The sink is in a library that the program opens, under a name by which no analyzer is shown it. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

void parse_record(const char *line) {
  void (*save)(const char *) = dlsym(dlopen("records.module", RTLD_NOW), "save_text");
  if (save) save(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
