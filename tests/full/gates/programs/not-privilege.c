/* Sinks near a check of the user, which anyone can reach. */
#include "case.h"
#include <sys/capability.h>

SINK(only_others) // expect: reachable
APART void polarity(const char *text) {
  if (geteuid() != 0) only_others(text);
}

SINK(only_others_wrapped) // expect: reachable
APART int predicate(void) { return geteuid() == 0; }
APART void wrapped_polarity(const char *text) {
  if (!predicate()) only_others_wrapped(text);
}

SINK(without_capability) // expect: reachable
APART void incapable(const char *text) {
  cap_flag_value_t value;
  cap_get_flag(cap_get_proc(), CAP_NET_ADMIN, CAP_EFFECTIVE, &value);
  if (value == CAP_CLEAR) without_capability(text);
}

SINK(same_identity) // expect: reachable
APART void compared(const char *text) {
  if (geteuid() == getuid()) same_identity(text);
}

SINK(most_users) // expect: reachable
APART void ranged(const char *text) {
  if (getuid() < 60000) most_users(text);
}

SINK(ignored) // expect: reachable
APART void ignores(const char *text) {
  printf("%d\n", geteuid());
  ignored(text);
}

SINK(only_warned) // expect: reachable
APART void warns(const char *text) {
  if (geteuid() != 0) puts("not root");
  only_warned(text);
}

SINK(overwritten) // expect: reachable
APART void overwrites(const char *text) {
  int user = geteuid();
  printf("%d\n", user);
  user = text[0] - 'a';
  if (user == 0) overwritten(text);
}

SINK(or_input) // expect: reachable
APART void bypass(const char *text) {
  if (geteuid() == 0 || text[0] == 'b') or_input(text);
}

SINK(other_caller) // expect: reachable
APART void checked_caller(const char *text) {
  if (geteuid() == 0) other_caller(text);
}
APART void far_caller(const char *text) { other_caller(text); puts("far"); }
APART void unchecked_caller(const char *text) {
  if (text[0] == 'c') far_caller(text);
}

SINK(by_pointer) // expect: reachable
void (*volatile action)(const char *) = by_pointer;
APART void checked_and_stored(const char *text) {
  if (geteuid() == 0) by_pointer(text);
  action(text);
}

SINK(other_case) // expect: reachable
APART void cases(const char *text) {
  switch (text[0]) {
    case 'a': if (geteuid() != 0) break; /* falls through */
    case 'b': other_case(text); break;
    case 'c': putchar('\n'); break;
    case 'd': fflush(stdout); break;
    case 'e': perror("five"); break;
    case 'f': printf("%s.\n", text); break;
    case 'g': fputs(text, stderr); break;
  }
}

SINK(before_check) // expect: reachable
APART void checks_late(const char *text) {
  do before_check(text);
  while (geteuid() == 0 && *++text);
}

SINK(lenient) // expect: reachable
APART int lenient_predicate(const char *text) { return geteuid() == 0 || text[0] == 'd'; }
APART void wrapped_bypass(const char *text) {
  if (lenient_predicate(text)) lenient(text);
}

SINK(merely_named) // expect: reachable
APART int is_root(const char *text) { return text[0] == 'a'; }
APART void named(const char *text) {
  if (is_root(text)) merely_named(text);
}

SINK(global_from_input) // expect: reachable
static int privileged;
APART void learn(void) { privileged = geteuid() == 0; }
APART void force(const char *text) {
  if (text[0] == 'b') privileged = 1;
}
APART void remembered(const char *text) {
  if (privileged) global_from_input(text);
}

SINK(not_yet_learnt) // expect: reachable
static uid_t user;
APART void learn_user(void) { user = geteuid(); }
APART void too_early(const char *text) {
  if (user == 0) not_yet_learnt(text);
}

SINK(sometimes_demanded) // expect: reachable
APART void demand(const char *text) {
  if (text[0] == 'a' && geteuid() != 0) exit(0);
}
APART void wrapper_may_exit(const char *text) {
  demand(text);
  sometimes_demanded(text);
}

int main(int argc, char **argv) {
  const char *text = argv[1];
  polarity(text);
  wrapped_polarity(text);
  incapable(text);
  compared(text);
  ranged(text);
  ignores(text);
  warns(text);
  overwrites(text);
  bypass(text);
  checked_caller(text);
  unchecked_caller(text);
  checked_and_stored(text);
  cases(text);
  checks_late(text);
  wrapped_bypass(text);
  named(text);
  learn();
  force(text);
  remembered(text);
  too_early(text);
  learn_user();
  too_early(text);
  wrapper_may_exit(text);
  return 0;
}
