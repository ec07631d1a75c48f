/* scan_record is flattened: its blocks are cases of one dispatcher, chosen by an encoded state. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

#define KEY 0x5a17u
#define GO(block) \
  state = (block) ^ KEY; \
  break

int scan_record(const char *line) {
  volatile unsigned state = 4 ^ KEY;
  int at = 0;
  for (;;) {
    switch (state ^ KEY) {
    case 0:
      at++;
      GO(6);
    case 1:
      store_field(line + at);
      GO(5);
    case 2:
      GO(line[at] == '=' ? 7 : 0);
    case 3:
      at = -1;
      GO(5);
    case 4:
      at = 0;
      GO(6);
    case 5:
      return at;
    case 6:
      GO(line[at] ? 2 : 3);
    case 7:
      at++;
      GO(1);
    }
  }
}

int main(int argc, char **argv) {
  if (argc > 1) printf("%d\n", scan_record(argv[1]));
  return 0;
}
