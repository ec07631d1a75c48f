/* Calls back into whatever program opens it. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text);

__attribute__((constructor)) static void start(void) { store_field("plug-in"); }
