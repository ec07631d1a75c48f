/* The sink is in a library, behind a stub that finds its slot through ebx. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text);

void parse_record(const char *line) {
  if (line[0] != '#') store_field(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
