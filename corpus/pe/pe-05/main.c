/* A TLS callback calls the sink before main begins. */
#include <stdio.h>
#include <string.h>
#include <windows.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void NTAPI on_attach(void *module, DWORD reason, void *reserved) {
  if (reason == DLL_PROCESS_ATTACH && strstr(GetCommandLineA(), "--journal")) store_field("journal");
}

__attribute__((section(".CRT$XLB"), used)) const PIMAGE_TLS_CALLBACK callback = on_attach;

int main(void) { return puts("ready") < 0; }
