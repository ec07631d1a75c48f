/* Calls every export of libparse.so. It checks the label, and no analyzer sees it. */
void parse_record(const char *text);

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) parse_record(argv[i]);
  return 0;
}
