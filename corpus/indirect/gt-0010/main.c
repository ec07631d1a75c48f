/* Callbacks are registered in a writable list, and an event loop calls them later. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

typedef void (*listener)(const char *);

listener listeners[4];
int listener_count;

void add_listener(listener added) { listeners[listener_count++] = added; }

void publish_event(const char *text) {
  for (int i = 0; i < listener_count; i++) listeners[i](text);
}

void echo_text(const char *text) { puts(text); }

void save_text(const char *text) { store_field(text); }

void install_listeners(void) {
  add_listener(echo_text);
  add_listener(save_text);
}

int main(int argc, char **argv) {
  install_listeners();
  for (int i = 1; i < argc; i++) publish_event(argv[i]);
  return 0;
}
