/* adrp and add build the address of a comparison function, which qsort calls. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

static int compare_fields(const void *left, const void *right) {
  store_field(*(char *const *)left);
  return strcmp(*(char *const *)left, *(char *const *)right);
}

int main(int argc, char **argv) {
  qsort(argv + 1, argc - 1, sizeof *argv, compare_fields);
  return 0;
}
