/* The library's name is a constant, and the function's is an argument. Both travel on the stack. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

void parse_record(const char *line) {
  void (*handler)(const char *) = dlsym(dlopen("librecord.so", RTLD_NOW), line);
  if (handler) handler("alpha");
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
