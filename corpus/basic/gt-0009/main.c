/* The sink lies in librecord.so, behind the export that this program calls. */
void parse_record(const char *line);

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) parse_record(argv[i]);
  return 0;
}
