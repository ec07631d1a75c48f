/* Logins by crypt and PAM, and their near misses. */
#include "case.h"
#include <crypt.h>
#include <security/pam_appl.h>

static const char HASH[] = "abNANd1rDfiNc";
static const char *key;
static pam_handle_t *session;

SINK(hash_matches) // expect: auth-gate
APART void direct(const char *text) {
  if (strcmp(crypt(key, HASH), HASH) == 0) hash_matches(text);
}

SINK(by_predicate) // expect: auth-gate
APART int predicate(void) {
  const char *hash = crypt(key, HASH);
  return hash != NULL && strcmp(hash, HASH) == 0;
}
APART void wrapped(const char *text) {
  if (predicate()) by_predicate(text);
}

SINK(pam_accepts) // expect: auth-gate
APART void by_pam(const char *text) {
  int status = pam_authenticate(session, 0);
  if (status != PAM_SUCCESS) return;
  pam_accepts(text);
}

SINK(by_global) // expect: auth-gate
static int signed_in;
APART void sign_in(void) { signed_in = pam_authenticate(session, 0) == PAM_SUCCESS; }
APART void remembered(const char *text) {
  if (signed_in) by_global(text);
}

SINK(after_demand) // expect: auth-gate
APART void demand(void) {
  if (pam_authenticate(session, 0) != PAM_SUCCESS) exit(0);
}
APART void wrapper_exits(const char *text) {
  demand();
  after_demand(text);
}

SINK(two_kinds) // expect: auth-gate and privilege-gate
APART void root_or_login(const char *text) {
  if (geteuid() == 0) two_kinds(text);
}
APART void login_or_root(const char *text) {
  if (pam_authenticate(session, 0) == PAM_SUCCESS) two_kinds(text);
}

SINK(hash_differs) // expect: reachable
APART void polarity(const char *text) {
  if (strcmp(crypt(key, HASH), HASH) != 0) hash_differs(text);
}

SINK(hash_exists) // expect: reachable
APART void never_compares(const char *text) {
  if (crypt(key, HASH) != NULL) hash_exists(text);
}

SINK(other_comparison) // expect: reachable
APART void compares_input(const char *text) {
  puts(crypt(key, HASH));
  if (strcmp(text, "b") == 0) other_comparison(text);
}

SINK(pam_refuses) // expect: reachable
APART void pam_polarity(const char *text) {
  if (pam_authenticate(session, 0) != PAM_SUCCESS) pam_refuses(text);
}

SINK(one_error_checked) // expect: reachable
APART void incomplete(const char *text) {
  if (pam_authenticate(session, 0) != PAM_MAXTRIES) one_error_checked(text);
}

SINK(pam_ignored) // expect: reachable
APART void ignores(const char *text) {
  pam_authenticate(session, 0);
  pam_ignored(text);
}

SINK(merely_named) // expect: reachable
APART int check_password(const char *text) { return text[0] == 'a'; }
APART void named(const char *text) {
  if (check_password(text)) merely_named(text);
}

int main(int argc, char **argv) {
  const char *text = argv[1];
  key = argv[2];
  sign_in();
  direct(text);
  wrapped(text);
  by_pam(text);
  remembered(text);
  root_or_login(text);
  login_or_root(text);
  polarity(text);
  never_compares(text);
  compares_input(text);
  pam_polarity(text);
  incomplete(text);
  ignores(text);
  named(text);
  if (text[0] == 'a') wrapper_exits(text);
  return 0;
}
