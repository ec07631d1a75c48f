/* The flag is zero in the file, but an option sets it through a table of pointers. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

int keeps_fields, is_quiet;

const struct {
  const char *name;
  int *flag;
} options[] = {{"quiet", &is_quiet}, {"fields", &keeps_fields}};

void set_option(const char *name, int count) {
  for (int i = 0; i < count; i++)
    if (strcmp(options[i].name, name) == 0) *options[i].flag = 1;
}

void parse_record(const char *line) {
  if (keeps_fields) store_field(line);
  if (!is_quiet) puts(line);
}

int main(int argc, char **argv) {
  for (int i = 2; i < argc; i++) set_option(argv[i], 2);
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
