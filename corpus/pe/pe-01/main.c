/* The sink is an export of the sample's DLL, called through the import table. */
#include <stdio.h>
#include <string.h>

__declspec(dllimport) void store_field(const char *text);

void parse_record(const char *line) {
  if (strlen(line) > 1) store_field(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
