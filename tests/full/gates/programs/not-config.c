/* Reads of the environment and of files that are no settings, and two that are. */
#include "case.h"

SINK(set_by_program) // expect: reachable
SINK(name_is_passed) // expect: reachable
SINK(file_is_written) // expect: reachable
APART void set_up(void) { setenv("OWN", "1", 1); }
APART void no_settings(const char *text, const char *name) {
  if (getenv("OWN")) set_by_program(text);
  if (getenv(name)) name_is_passed(text);
}
APART void writes_file(const char *text) {
  char folder[] = "/tmp/gates-XXXXXX";
  if (!mkdtemp(folder) || chdir(folder)) return;
  if (fopen("saved.conf", "w")) file_is_written(text);
  unlink("saved.conf");
  rmdir(folder);
}

SINK(names_are_passed) // expect: config-disabled
APART void named(const char *text, const char *name) {
  if (getenv(name)) names_are_passed(text);
}

SINK(read_once) // expect: config-disabled
APART int is_enabled(void) {
  static int enabled = -1;
  if (enabled < 0) enabled = getenv("FEATURE") != NULL;
  return enabled;
}
APART void lazily(const char *text) {
  if (is_enabled()) read_once(text);
}

int main(int argc, char **argv) {
  const char *text = argv[1];
  set_up();
  no_settings(text, "PATH");
  no_settings(text, "FEATURE");
  named(text, "FEATURE");
  named(text, "OTHER_FEATURE");
  lazily(text);
  writes_file(text);
  return 0;
}
