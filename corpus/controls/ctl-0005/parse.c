/* libparse.so: the environment names the function of librecord.so that its export calls. */
#include <dlfcn.h>
#include <stdlib.h>

void echo_text(const char *text);

void parse_record(const char *text) {
  const char *name = getenv("RECORD_HANDLER");
  void (*handler)(const char *) = name ? dlsym(RTLD_DEFAULT, name) : echo_text;
  if (handler) handler(text);
}
