/* Handlers, and code that only looks like one. */
#include "case.h"

static const char *key;
struct Failure { int code; };

APART void may_throw() {
  if (strcmp(key, "secret") == 0) throw Failure{1};
}

SINK(in_handler) // expect: exception-only
SINK(in_try) // expect: reachable
SINK(after_handler) // expect: reachable
APART void catches(const char *text) {
  try {
    may_throw();
    in_try(text);
  } catch (const Failure &) {
    in_handler(text);
  }
  after_handler(text);
}

SINK(below_handler) // expect: exception-only
APART void recover(const char *text) { below_handler(text); puts("recovered"); }
APART void catches_all(const char *text) {
  try {
    may_throw();
  } catch (int) {
    puts("number");
  } catch (...) {
    recover(text);
  }
}

SINK(handler_and_input) // expect: reachable
APART void shares(const char *text) {
  try {
    may_throw();
    if (text[0] == 'b') handler_and_input(text);
  } catch (...) {
    handler_and_input(text);
  }
}

SINK(in_destructor) // expect: reachable
struct Scope {
  const char *text;
  ~Scope() { in_destructor(text); }
};
APART void cleans_up(const char *text) {
  try {
    Scope scope{text};
    may_throw();
  } catch (...) {
  }
}

/* An optimiser moves these calls into the handler. Either answer is true; "dead" is not. */
SINK(handler_rejoins) // expect: exception-only or reachable
APART void rejoins(const char *text) {
  int failed = 0;
  try {
    may_throw();
  } catch (...) {
    failed = 1;
  }
  if (failed) handler_rejoins(text);
}

SINK(state_at_throw) // expect: exception-only
APART void remembers_stage(const char *text) {
  int stage = 0;
  try {
    puts("first");
    stage = 1;
    may_throw();
    stage = 0;
  } catch (...) {
    if (stage == 1) state_at_throw(text);
  }
}

/* The check is passed by throwing. */
SINK(refusal_swallowed) // expect: reachable
APART void demand() {
  if (geteuid() != 0) throw Failure{2};
}
APART void swallows(const char *text) {
  try {
    demand();
  } catch (...) {
  }
  refusal_swallowed(text);
}

SINK(refusal_thrown) // expect: privilege-gate
APART void obeys(const char *text) {
  try {
    demand();
    refusal_thrown(text);
  } catch (...) {
  }
}

int main(int argc, char **argv) {
  key = argv[2];
  catches(argv[1]);
  catches_all(argv[1]);
  shares(argv[1]);
  cleans_up(argv[1]);
  rejoins(argv[1]);
  remembers_stage(argv[1]);
  swallows(argv[1]);
  obeys(argv[1]);
  return 0;
}
