/* replay_records is linked into every build, and only the test build's main calls it. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void replay_records(void) {
  store_field("alpha");
  store_field("beta");
}

#ifdef SELF_TEST
int main(void) {
  replay_records();
  return 0;
}
#else
int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) puts(argv[i]);
  return 0;
}
#endif
