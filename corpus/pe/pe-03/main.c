/* An argument names the export of the program that GetProcAddress finds. */
#include <stdio.h>
#include <string.h>
#include <windows.h>

__declspec(dllexport)
void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

__declspec(dllexport) void echo_text(const char *text) { printf("%s\n", text); }

void parse_record(const char *line) {
  void (*handler)(const char *) = (void *)GetProcAddress(GetModuleHandleA(NULL), line);
  if (handler) handler("alpha");
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
