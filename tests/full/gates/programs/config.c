/* Reads of the environment, where FEATURE is unset or "1", and their near misses. */
#include "case.h"

SINK(when_set) // expect: config-disabled
APART void direct(const char *text) {
  if (getenv("FEATURE")) when_set(text);
}

SINK(when_equal) // expect: config-disabled
APART void compared(const char *text) {
  const char *value = getenv("FEATURE");
  if (value == NULL || strcmp(value, "1") != 0) return;
  when_equal(text);
}

SINK(when_positive) // expect: config-disabled
APART void parsed(const char *text) {
  const char *value = secure_getenv("FEATURE");
  if (value && atoi(value) > 0) when_positive(text);
}

SINK(by_predicate) // expect: config-disabled
APART int predicate(const char *name) {
  const char *value = getenv(name);
  return value != NULL && value[0] == '1';
}
APART void wrapped(const char *text) {
  if (predicate("FEATURE")) by_predicate(text);
}

SINK(by_global) // expect: config-disabled
SINK(by_global_pointer) // expect: config-disabled
SINK(by_global_set_in_branch) // expect: config-disabled
static int enabled, tracing;
static const char *setting;
APART void learn(void) {
  enabled = getenv("FEATURE") != NULL;
  setting = getenv("FEATURE");
  if (getenv("FEATURE")) tracing = 1;
}
APART void remembered(const char *text) {
  if (enabled) by_global(text);
  if (setting) by_global_pointer(text);
  if (tracing) by_global_set_in_branch(text);
}

SINK(after_demand) // expect: config-disabled
APART void demand(void) {
  if (!getenv("FEATURE")) exit(0);
}
APART void wrapper_exits(const char *text) {
  demand();
  after_demand(text);
}

SINK(unless_set) // expect: reachable
APART void polarity(const char *text) {
  if (!getenv("FEATURE")) unless_set(text);
}

SINK(with_default) // expect: reachable
APART void defaulted(const char *text) {
  const char *value = getenv("FEATURE");
  if (!value) value = "on";
  if (strcmp(value, "on") == 0) with_default(text);
}

SINK(or_input) // expect: reachable
APART void bypass(const char *text) {
  if (getenv("FEATURE") || text[0] == 'b') or_input(text);
}

SINK(ordinary_input) // expect: reachable
APART void reads_both(const char *text) {
  const char *value = getenv("FEATURE");
  if (strcmp(text, "a") == 0) ordinary_input(value ? value : text);
}

SINK(global_from_input) // expect: reachable
SINK(global_by_address) // expect: reachable
SINK(global_on_by_default) // expect: reachable
static int verbose, level, colour = 1;
APART void learn_more(const char *text) {
  verbose = getenv("FEATURE") != NULL;
  level = getenv("FEATURE") != NULL;
  if (text[0] == 'c') verbose = 1;
  if (text[0] == 'd') sscanf("3", "%d", &level);
  if (getenv("FEATURE")) colour = 0;
}
APART void remembered_more(const char *text) {
  if (verbose) global_from_input(text);
  if (level) global_by_address(text);
  if (colour) global_on_by_default(text);
}

int main(int argc, char **argv) {
  const char *text = argv[1];
  learn();
  learn_more(text);
  direct(text);
  compared(text);
  parsed(text);
  wrapped(text);
  remembered(text);
  polarity(text);
  defaulted(text);
  bypass(text);
  reads_both(text);
  remembered_more(text);
  if (text[0] == 'a') wrapper_exits(text);
  return 0;
}
