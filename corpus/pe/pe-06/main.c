/* The program imports save_text from one DLL, which forwards it to the sink in another. */
#include <stdio.h>
#include <string.h>

__declspec(dllimport) void save_text(const char *text);

void parse_record(const char *line) { save_text(line); }

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
