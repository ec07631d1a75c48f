/* Branches that only look constant. */
#include "case.h"

SINK(writable_global) // expect: reachable
int verbose;
APART void set_verbose(const char *text) { verbose = text[0] == 'a'; }
APART void by_global(const char *text) {
  if (verbose) writable_global(text);
}

SINK(global_after_call) // expect: reachable
APART void by_global_after_call(const char *text) {
  verbose = 0;
  set_verbose(text);
  if (verbose) global_after_call(text);
}

SINK(escaped_slot) // expect: reachable
APART void fill(int *slot) { *slot = 1; }
APART void by_escaped_slot(const char *text) {
  int found = 0;
  fill(&found);
  if (found) escaped_slot(text);
}

SINK(escaped_earlier) // expect: reachable
int *remembered;
APART void fill_remembered(void) { *remembered = 1; }
APART void by_earlier_escape(const char *text) {
  int found;
  remembered = &found;
  found = 0;
  fill_remembered();
  if (found) escaped_earlier(text);
}

SINK(escaped_neighbour) // expect: reachable
struct pair { int first, second; };
APART void fill_second(struct pair *pair) { pair->second = 1; }
APART void by_member(const char *text) {
  struct pair pair = {0, 0};
  fill_second(&pair);
  if (pair.second) escaped_neighbour(text);
}

SINK(indexed_slot) // expect: reachable
APART void by_indexed_store(const char *text) {
  int seen[4];
  seen[2] = 0;
  seen[text[0] & 3] = 1;
  if (seen[2]) indexed_slot(text);
}

SINK(overlapping_store) // expect: reachable
APART void by_overlap(const char *text) {
  volatile union { int whole; char bytes[4]; } value;
  value.whole = 0;
  value.bytes[2] = text[0];
  if (value.whole) overlapping_store(text);
}

SINK(vector_store) // expect: reachable
APART void by_floating_store(const char *text) {
  volatile union { long bits; double real; } value;
  value.bits = 0;
  value.real = text[0] * 0.5;
  if (value.bits) vector_store(text);
}

SINK(later_turn) // expect: reachable
APART void by_loop(const char *text) {
  int previous = 0;
  for (int turn = 0; turn < text[0] - 'a'; turn++) {
    if (previous == 2) later_turn(text);
    previous++;
  }
}

SINK(set_in_case) // expect: reachable
APART void by_switch(const char *text) {
  int chosen = 0;
  switch (text[0]) {
    case 'a': puts("one"); break;
    case 'b': printf("%d\n", 2); break;
    case 'c': putchar('\n'); chosen = 1; break;
    case 'd': fflush(stdout); break;
    case 'e': perror("five"); break;
    case 'f': printf("%s.\n", text); break;
    case 'g': fputs(text, stderr); break;
  }
  if (chosen) set_in_case(text);
}

SINK(set_at_label) // expect: reachable
APART void by_computed_goto(const char *text) {
  static void *const labels[] = {&&set, &&test};
  int chosen = 0;
  goto *labels[text[0] & 1];
set:
  chosen = 1;
test:
  if (chosen) set_at_label(text);
}

SINK(wraps_around) // expect: reachable
APART void by_width(const char *text) {
  unsigned char small = 255;
  __asm__ volatile("" : "+r"(small));
  small++;
  if (small == 0) wraps_around(text);
}

SINK(relocated_pointer) // expect: reachable
static int (*const printers[])(const char *) = {puts};
APART void by_relocation(const char *text) {
  int (*const *table)(const char *) = printers;
  __asm__ volatile("" : "+r"(table));
  if (table[0]) relocated_pointer(text);
}

int main(int argc, char **argv) {
  set_verbose(argv[1]);
  by_global(argv[1]);
  by_global_after_call(argv[1]);
  by_escaped_slot(argv[1]);
  by_earlier_escape(argv[1]);
  by_member(argv[1]);
  by_indexed_store(argv[1]);
  by_overlap(argv[1]);
  by_floating_store(argv[1]);
  by_loop(argv[1]);
  by_switch(argv[1]);
  by_computed_goto(argv[1]);
  by_width(argv[1]);
  by_relocation(argv[1]);
  return 0;
}
