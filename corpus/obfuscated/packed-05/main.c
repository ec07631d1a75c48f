/* The program calls mprotect only to fence a buffer, so its unused function stays dead. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *line) {
  char *buffer = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(buffer + 4096, 4096, PROT_NONE);
  puts(strncpy(buffer, line, 4095));
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
