/* A virtual call decides whether the sink runs. */
#include <stdio.h>
#include <string.h>

void store_field(const char *text) {
  char field[32];
  strcpy(field, text);
  printf("stored %s\n", field);
}

struct Writer {
  virtual ~Writer() = default;
  virtual void write(const char *text) = 0;
};

struct ConsoleWriter : Writer {
  void write(const char *text) override;
};

struct RecordWriter : Writer {
  void write(const char *text) override;
};

void ConsoleWriter::write(const char *text) { puts(text); }

void RecordWriter::write(const char *text) { store_field(text); }

Writer *open_writer(const char *kind) {
  if (kind[0] == 'r') return new RecordWriter;
  return new ConsoleWriter;
}

void emit_text(Writer *writer, const char *text) { writer->write(text); }

int main(int argc, char **argv) {
  if (argc < 3) return 0;
  Writer *writer = open_writer(argv[1]);
  emit_text(writer, argv[2]);
  delete writer;
  return 0;
}
