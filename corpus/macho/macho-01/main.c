/* The sink is in the sample's library, found through @rpath and bound lazily. */
int puts(const char *);

void store_field(const char *text);

void parse_record(const char *line) {
  puts("parsing");
  store_field(line);
}

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
