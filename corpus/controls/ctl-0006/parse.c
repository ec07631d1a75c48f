/* libparse.so: it is stripped and the sink is asked by name, so nothing says which function it is. */
#include <stdio.h>
#include <string.h>

__attribute__((visibility("hidden"))) void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void parse_record(const char *text) { store_field(text); }
