/* One way to run unseen code for each macro. With none, only mingw's start-up code changes any protection. */
#include "target.h"
#include <windows.h>

static char data[PAGE] __attribute__((aligned(PAGE)));

int main(int argc, char **argv) {
  void *place = data;
  DWORD old;
#if defined OWN_CODE
  VirtualProtect(place = decoy, JUMP, PAGE_EXECUTE_READWRITE, &old);
#elif defined NEW_MEMORY
  place = VirtualAlloc(NULL, PAGE, MEM_COMMIT | MEM_RESERVE, PAGE_EXECUTE_READWRITE);
#endif
  write_jump(place, argv[1]);
#if defined OWN_DATA
  VirtualProtect(data, PAGE, PAGE_EXECUTE_READ, &old);
#elif defined OWN_PROCESS
  WriteProcessMemory(GetCurrentProcess(), place = decoy, data, JUMP, NULL);
#elif defined ORDINARY
  VirtualAlloc(NULL, PAGE, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
  place = decoy;
#endif
  run(place);
  return 0;
}
