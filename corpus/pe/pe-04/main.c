/* The sink is asked by name, but is exported and imported by number alone. */
#include <stdio.h>
#include <string.h>

__declspec(dllimport) void store_field(const char *text);

int main(int argc, char **argv) {
  if (argc > 1) store_field(argv[1]);
  return 0;
}
