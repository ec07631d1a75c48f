/* Nothing refers to the sink until the program makes its code writable and plants a jump there. */
#include <stdio.h>
#include <string.h>
#include <windows.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void echo_text(const char *text) { printf("%s\n", text); }

/* The assembler works this out, so no relocation or instruction names the sink. */
__asm__(".section .rdata,\"dr\"\n.balign 4\ndistance: .long store_field - echo_text\n.text");
extern const int distance;

void redirect(unsigned char *code) {
  DWORD before;
  VirtualProtect(code, 5, PAGE_EXECUTE_READWRITE, &before);
  code[0] = 0xe9;
  *(int *)(code + 1) = distance - 5;
  VirtualProtect(code, 5, before, &before);
}

int main(int argc, char **argv) {
  if (argc > 2) redirect((unsigned char *)echo_text);
  if (argc > 1) echo_text(argv[1]);
  return 0;
}
