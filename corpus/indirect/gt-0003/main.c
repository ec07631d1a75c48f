/* The sink, fnmatch, is imported: the call goes through a PLT stub and a GOT slot. */
#include <fnmatch.h>
#include <stdio.h>

int match_name(const char *pattern, const char *name) { return fnmatch(pattern, name, 0) == 0; }

int main(int argc, char **argv) {
  for (int i = 2; i < argc; i++)
    if (match_name(argv[1], argv[i])) puts(argv[i]);
  return 0;
}
