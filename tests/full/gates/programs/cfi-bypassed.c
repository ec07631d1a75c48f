/* One call is exempt from clang's type checks, so it can reach a function of any type. */
#include "case.h"

typedef int (*action)(const char *);

SINK(wrong_type) // expect: reachable

APART int echo(const char *text) { return puts(text); }
APART int measure(const char *text) { return strlen(text); }

const action actions[] = {echo, measure, (action)wrong_type, echo};

APART void checked(const char *text) { actions[text[0] & 3](text); }
APART __attribute__((no_sanitize("cfi"))) void unchecked(const char *text) { actions[text[0] & 3](text); }

int main(int argc, char **argv) {
  unchecked(argv[1]);
  checked(argv[1]);
  return 0;
}
