/* The sink is imported from librecord.so, by a function that nothing calls. */
void echo_text(const char *text);
void store_field(const char *text);

void save_text(const char *text) { store_field(text); }

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) echo_text(argv[i]);
  return 0;
}
