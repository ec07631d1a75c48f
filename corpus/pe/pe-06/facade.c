/* What the facade does not forward. */
#include <stdio.h>
#include <string.h>

void echo_text(const char *text) { printf("%s\n", text); }
