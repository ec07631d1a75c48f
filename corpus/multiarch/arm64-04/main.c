/* The sink is asked by name, and is a hidden function of a stripped library. */
#include <stdio.h>
#include <string.h>

void parse_record(const char *line);

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
