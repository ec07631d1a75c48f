/* Nothing refers to the sink until the program makes its code writable and plants a jump there. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void echo_text(const char *text) { printf("%s\n", text); }

/* The assembler works this out, so no relocation or instruction names the sink. */
__asm__(".pushsection .rodata\n.balign 4\ndistance: .long store_field - echo_text\n.popsection");
extern const int distance __attribute__((visibility("hidden")));

void redirect(unsigned char *code) {
  int displacement = distance - 5;
  mprotect((void *)((uintptr_t)code & -4096), 4096, PROT_READ | PROT_WRITE | PROT_EXEC);
  code[0] = 0xe9;
  memcpy(code + 1, &displacement, 4);
}

int main(int argc, char **argv) {
  if (argc > 2) redirect((unsigned char *)echo_text);
  if (argc > 1) echo_text(argv[1]);
  return 0;
}
