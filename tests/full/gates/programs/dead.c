/* Branches that constants decide. An optimiser removes most of the calls, and keeps the sinks. */
#include "case.h"

SINK(stack_slot) // expect: dead
APART void by_stack_slot(const char *text) {
  int limit = 16;
  if (limit > 32) stack_slot(text);
}

SINK(arithmetic) // expect: dead
APART void by_arithmetic(const char *text) {
  int width = 3, height = 4;
  int area = width * height + (width << 2);
  if ((area & 1) != 0) arithmetic(text);
}

SINK(across_call) // expect: dead
SINK(other_arm) // expect: reachable
APART void by_slot_across_call(const char *text) {
  long mode = 0;
  puts(text);
  if (mode) across_call(text);
  else other_arm(text);
}

SINK(both_arms_agree) // expect: dead
APART void by_agreeing_arms(const char *text) {
  int mode;
  if (text[0] == 'a') {
    mode = 1;
    puts("first");
  } else {
    mode = 1;
  }
  if (mode != 1) both_arms_agree(text);
}

/* The empty statement hides the value from the optimiser, and emits nothing. */
SINK(in_register) // expect: dead
APART void by_register(const char *text) {
  int level = 2;
  __asm__ volatile("" : "+r"(level));
  if (level == 7) in_register(text);
}

SINK(signed_order) // expect: dead
SINK(unsigned_order) // expect: reachable
APART void by_order(const char *text) {
  int level = -1;
  __asm__ volatile("" : "+r"(level));
  if (level > 5) signed_order(text);
  if ((unsigned)level > 5) unsigned_order(text);
}

SINK(read_only) // expect: dead
SINK(read_only_set) // expect: reachable
static const int features[] = {1, 0, 1};
APART void by_read_only_data(const char *text) {
  const int *table = features;
  __asm__ volatile("" : "+r"(table));
  if (table[1]) read_only(text);
  if (table[2]) read_only_set(text);
}

SINK(behind_dead_call) // expect: dead
APART void only_from_dead_branch(const char *text) { behind_dead_call(text + 1); }
APART void by_dead_caller(const char *text) {
  char enabled = 0;
  if (enabled) only_from_dead_branch(text);
}

SINK(also_called) // expect: reachable
APART void with_second_call(const char *text) {
  int never = 0;
  if (never) also_called(text);
  if (text[0] == 'b') also_called(text);
}

int main(int argc, char **argv) {
  by_stack_slot(argv[1]);
  by_arithmetic(argv[1]);
  by_slot_across_call(argv[1]);
  by_agreeing_arms(argv[1]);
  by_register(argv[1]);
  by_order(argv[1]);
  by_read_only_data(argv[1]);
  by_dead_caller(argv[1]);
  with_second_call(argv[1]);
  return 0;
}
