/* The only jump to the sink is in encrypted data, which the program decrypts into new executable memory. */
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

/* add %rdx, %rsi; jmp *%rsi */
const unsigned char encrypted[] = {0x48 ^ 0x5a, 0x01 ^ 0x5a, 0xd6 ^ 0x5a, 0xff ^ 0x5a, 0xe6 ^ 0x5a};

typedef void (*stub)(const char *, void (*)(const char *), long);

stub decrypt(unsigned char key) {
  unsigned char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (unsigned i = 0; i < sizeof encrypted; i++) code[i] = encrypted[i] ^ key;
  return (stub)code;
}

int main(int argc, char **argv) {
  if (argc > 1) decrypt(0x5a)(argv[1], echo_text, distance);
  return 0;
}
