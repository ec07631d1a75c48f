/* A check's answer in a variable that other code is lent, or that lies beside one. */
#include "case.h"
#include <fcntl.h>

struct session {
  int count, is_admin;
};
APART void begin(struct session *session) {
  session->count = 0;
  session->is_admin = geteuid() == 0;
}
APART void count(struct session *session) { session->count++; }
APART void grant(struct session *session, const char *text) {
  if (text[0] == 'b') session->is_admin = 1;
}
APART void handle(struct session *session, const char *text) {
  grant(session, text);
  count(session);
}

SINK(by_member) // expect: privilege-gate
APART void member_kept(const char *text) {
  struct session session;
  begin(&session);
  count(&session);
  if (session.is_admin) by_member(text);
}

SINK(member_overwritten) // expect: reachable
APART void member_lent(const char *text) {
  struct session session = {0, geteuid() == 0};
  handle(&session, text);
  if (session.is_admin) member_overwritten(text);
}

SINK(member_read) // expect: reachable
APART void member_filled(const char *text) {
  struct session session = {0, geteuid() == 0};
  read(open("/proc/self/cmdline", O_RDONLY), &session, sizeof session);
  if (session.is_admin) member_read(text);
}

SINK(written_later) // expect: reachable
static int *volatile saved;
APART void write_saved(void) { *saved = 1; }
APART void address_saved(const char *text) {
  int is_admin = geteuid() == 0;
  saved = &is_admin;
  write_saved();
  if (is_admin) written_later(text);
}

SINK(global_member) // expect: reachable
SINK(global_element) // expect: reachable
static struct session current;
static int rights[128];
APART void learn(const char *text) {
  current.is_admin = geteuid() == 0;
  handle(&current, text);
}
APART void learn_rights(void) { rights[40] = geteuid() == 0; }
APART void give_right(const char *text) { rights[text[0] - 57u & 63] = 1; }
APART void remembered(const char *text) {
  if (current.is_admin) global_member(text);
  if (rights[40]) global_element(text);
}

SINK(flag_beside_text) // expect: privilege-gate
SINK(text_once_zero) // expect: reachable
APART void buffers(const char *text) {
  int is_admin = 0;
  char line[12] = {0};
  snprintf(line, sizeof line, "%10s", text);
  line[strcspn(line, "\n")] = 0;
  if (geteuid() == 0) is_admin = 1;
  puts(line);
  if (is_admin) flag_beside_text(text);
  if (is_admin || line[8]) text_once_zero(text);
}

int main(int argc, char **argv) {
  const char *text = argv[1];
  member_kept(text);
  member_lent(text);
  member_filled(text);
  address_saved(text);
  learn(text);
  learn_rights();
  give_right(text);
  remembered(text);
  buffers(text);
  return 0;
}
