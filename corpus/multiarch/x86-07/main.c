/* Only a self-test, which the program never runs, takes the sink's address. */
#include <stdio.h>
#include <string.h>

static
void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

void echo_text(const char *text) { printf("%s\n", text); }

void each_word(const char *line, void (*visit)(const char *)) {
  for (const char *word = line; word; word = strchr(word + 1, ',')) visit(word);
}

void self_test(void) { each_word("one,two", store_field); }

void parse_record(const char *line) { each_word(line, echo_text); }

int main(int argc, char **argv) {
  if (argc > 1) parse_record(argv[1]);
  return 0;
}
