/* The environment names a plug-in, whose constructor may call the exported sink. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

int main(void) {
  const char *name = getenv("RECORD_PLUGIN");
  return name && !dlopen(name, RTLD_NOW);
}
