/* Checks of the user and of capabilities. */
#include "case.h"
#include <sys/capability.h>

SINK(effective_root) // expect: privilege-gate
APART void direct(const char *text) {
  if (geteuid() == 0) effective_root(text);
}

SINK(after_refusal) // expect: privilege-gate
APART void early_return(const char *text) {
  uid_t user = getuid();
  puts("checking");
  if (user != 0) {
    puts("refused");
    return;
  }
  after_refusal(text);
}

SINK(root_group) // expect: privilege-gate
APART void with_input(const char *text) {
  if (text[0] == 'a' && getegid() == 0) root_group(text);
}

SINK(either_identity) // expect: privilege-gate
APART void either(const char *text) {
  if (getuid() == 0 || geteuid() == 0) either_identity(text);
}

SINK(far_below) // expect: privilege-gate
APART void lower(const char *text) { far_below(text); puts("lower"); }
APART void upper(const char *text) { lower(text); puts("upper"); }
APART void deep(const char *text) {
  if (!geteuid()) upper(text);
}

SINK(each_caller) // expect: privilege-gate
APART void first_caller(const char *text) {
  if (geteuid() == 0) each_caller(text);
}
APART void second_caller(const char *text) {
  if (getuid() == 0) each_caller(text + 1);
}

SINK(by_predicate) // expect: privilege-gate
APART int predicate(void) { return geteuid() == 0; }
APART void wrapped(const char *text) {
  if (predicate()) by_predicate(text);
}

SINK(by_inverse) // expect: privilege-gate
APART _Bool inverse(void) { return !predicate(); }
APART void wrapped_twice(const char *text) {
  if (!inverse()) by_inverse(text);
}

SINK(by_value) // expect: privilege-gate
APART uid_t identity(void) { return geteuid(); }
APART void wrapped_value(const char *text) {
  if (identity() == 0) by_value(text);
}

SINK(by_status) // expect: privilege-gate
APART int status(void) {
  if (geteuid() != 0) {
    puts("refused");
    return -1;
  }
  return 0;
}
APART void wrapped_status(const char *text) {
  if (status() < 0) return;
  by_status(text);
}

SINK(by_global) // expect: privilege-gate
static int privileged;
APART void learn(void) { privileged = geteuid() == 0; }
APART void remembered(const char *text) {
  if (privileged) by_global(text);
}

SINK(by_capability) // expect: privilege-gate
APART void capable(const char *text) {
  cap_flag_value_t value;
  cap_t held = cap_get_proc();
  cap_get_flag(held, CAP_NET_ADMIN, CAP_EFFECTIVE, &value);
  if (value == CAP_SET) by_capability(text);
}

SINK(after_exit) // expect: privilege-gate
APART void exits(const char *text) {
  if (geteuid() != 0) exit(0);
  after_exit(text);
}

SINK(after_demand) // expect: privilege-gate
APART void demand(void) {
  if (geteuid() != 0) {
    puts("refused");
    exit(0);
  }
}
APART void wrapper_exits(const char *text) {
  demand();
  after_demand(text);
}

SINK(after_own_exit) // expect: privilege-gate
APART void give_up(const char *message) {
  puts(message);
  exit(0);
}
APART void own_exit(const char *text) {
  if (getuid() != 0) give_up("refused");
  after_own_exit(text);
}

int main(int argc, char **argv) {
  const char *text = argv[1];
  learn();
  direct(text);
  early_return(text);
  with_input(text);
  either(text);
  deep(text);
  first_caller(text);
  second_caller(text);
  wrapped(text);
  wrapped_twice(text);
  wrapped_value(text);
  wrapped_status(text);
  remembered(text);
  capable(text);
  if (text[0] == 'a') exits(text);
  if (text[0] == 'b') wrapper_exits(text);
  if (text[0] == 'c') own_exit(text);
  return 0;
}
