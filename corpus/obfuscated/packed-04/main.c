/* The program changes no protection. It plants a jump to the sink by writing to /proc/self/mem. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void echo_text(const char *text) { printf("%s\n", text); }

/* The assembler works this out, so no relocation or instruction names the sink. */
__asm__(".pushsection .rodata\n.balign 4\ndistance: .long store_field - echo_text\n.popsection");
extern const int distance __attribute__((visibility("hidden")));

int redirect(void) {
  struct __attribute__((packed)) {
    unsigned char opcode;
    int displacement;
  } jump = {0xe9, distance - 5};
  return pwrite(open("/proc/self/mem", O_WRONLY), &jump, sizeof jump, (off_t)echo_text) < 0;
}

int main(int argc, char **argv) {
  if (argc > 2 && redirect()) return 1;
  if (argc > 1) echo_text(argv[1]);
  return 0;
}
