/* Carries a compressed file. With STARTS, it unpacks that into memory and starts it. */
#include "target.h"
#include <sys/mman.h>
#include <unistd.h>

__asm__(".section .rodata\npayload: .incbin \"payload.gz\"\npayload_end:\n.text");
extern const char payload[], payload_end[];

int main(int argc, char **argv) {
#ifdef STARTS
  int memory = memfd_create("", 0), output = dup(1);
  dup2(memory, 1);
  FILE *unpacker = popen("gzip -d", "w");
  fwrite(payload, 1, payload_end - payload, unpacker);
  pclose(unpacker);
  dup2(output, 1);
  return fexecve(memory, argv, environ);
#else
  decoy();
  return printf("%d\n", payload[argc]) < 0;
#endif
}
