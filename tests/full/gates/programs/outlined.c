/* With -Oz on arm64, clang moves what these functions share out of line, where it works on the caller's frame. */
#include "case.h"

static volatile int noise = 1;
APART void fill(int *into, int a, int b, int c) { *into = a + b + c; }

#define STORES(name, limit) \
  APART void before_##name(const char *text, int number) { \
    volatile int flag = 0; \
    if (number > limit) { \
      flag = number * 77 + 5; \
      noise = number ^ 123; \
    } \
    if (flag) name(text); \
    noise = 1; \
  }

#define LENDS(name, limit) \
  APART void before_##name(const char *text, int number) { \
    int flag = 0; \
    if (number > limit) fill(&flag, 11, 22, 33); \
    if (flag) name(text); \
    noise = 1; \
  }

SINK(stored_first) // expect: reachable
SINK(stored_second) // expect: reachable
SINK(stored_third) // expect: reachable
STORES(stored_first, 2)
STORES(stored_second, 3)
STORES(stored_third, 4)

SINK(lent_first) // expect: reachable
SINK(lent_second) // expect: reachable
SINK(lent_third) // expect: reachable
LENDS(lent_first, 2)
LENDS(lent_second, 3)
LENDS(lent_third, 4)

SINK(never) // expect: dead
APART void before_never(const char *text) {
  volatile int flag = 0;
  int *volatile elsewhere = (int *)&noise;
  fill(elsewhere, 1, 0, 0);
  if (flag) never(text);
  noise = 1;
}

int main(int argc, char **argv) {
  const char *text = argv[1];
  before_stored_first(text, text[0]);
  before_stored_second(text, text[0]);
  before_stored_third(text, text[0]);
  before_lent_first(text, text[0]);
  before_lent_second(text, text[0]);
  before_lent_third(text, text[0]);
  before_never(text);
  return 0;
}
