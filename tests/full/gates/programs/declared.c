/* Checks of the program's own, which are gates only when the user says so. */
#include "case.h"

const char *key;

APART int has_token(void) { return strcmp(key, "secret") == 0; } // gate: FUNCTION
APART int verify(void) { return strlen(key) == 6 ? 0 : -1; } // gate: auth,zero=FUNCTION
APART int is_admin(void) { return key[0] == 's'; } // gate: privilege=FUNCTION
APART int option_on(void) { return key[1] == 'e'; } // gate: config=FUNCTION

SINK(with_token) // expect: auth-gate
SINK(without_token) // expect: reachable
APART void by_token(const char *text) {
  if (has_token()) with_token(text);
  else without_token(text);
}

SINK(verified) // expect: auth-gate
SINK(not_verified) // expect: reachable
APART void by_status(const char *text) {
  if (verify() == 0) verified(text);
  else not_verified(text);
}

SINK(as_admin) // expect: privilege-gate
APART int wrapper(void) { return !is_admin(); }
APART void by_role(const char *text) {
  if (!wrapper()) as_admin(text);
}

SINK(with_option) // expect: config-disabled
APART void by_option(const char *text) {
  if (option_on()) with_option(text);
}

int main(int argc, char **argv) {
  key = argv[2];
  by_token(argv[1]);
  by_status(argv[1]);
  by_role(argv[1]);
  by_option(argv[1]);
  return 0;
}
