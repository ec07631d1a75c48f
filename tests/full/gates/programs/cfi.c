/* Indirect calls under clang's type checks. */
#include "case.h"

typedef void (*action)(const char *);

SINK(legal_target) // expect: reachable
SINK(second_legal_target) // expect: reachable

#define OTHER_SINK(name, type) \
  APART type name(const char *text) { return dprintf(1, "fired " #name " %s\n", text); }

OTHER_SINK(wrong_type, int) // expect: cfi-prevented
OTHER_SINK(also_called, short) // expect: reachable
OTHER_SINK(legal_elsewhere, long) // expect: reachable
OTHER_SINK(second_legal_elsewhere, long) // expect: reachable
OTHER_SINK(through_local, char) // expect: reachable

const action actions[] = {(action)legal_elsewhere, legal_target, second_legal_target, (action)wrong_type};
long (*const counters[])(const char *) = {legal_elsewhere, second_legal_elsewhere};
volatile action spare = (action)also_called;

APART void apply(const char *text) { actions[text[0] & 3](text); }
APART void count(const char *text) { counters[text[0] & 1](text); }
APART void local(const char *text) {
  char (*volatile pointer)(const char *) = through_local;
  pointer(text);
}

int main(int argc, char **argv) {
  if (spare) also_called(argv[1]);
  local(argv[1]);
  count(argv[1]);
  apply(argv[1]);
  return 0;
}
