/* A constructor calls the sink. Prologues are calls that link through t0. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

__attribute__((constructor)) void open_journal(int argc, char **argv) {
  for (int i = 1; i < argc; i++) store_field(argv[i]);
}

int main(void) { return puts("ready") < 0; }
