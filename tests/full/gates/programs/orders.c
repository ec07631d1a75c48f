/* Conditions on two unknown numbers. */
#include "case.h"

SINK(both_orders) // expect: dead
SINK(equal_and_not) // expect: dead
SINK(odd_double) // expect: dead
SINK(other_sign) // expect: reachable
SINK(order_changed) // expect: reachable
APART void orders(const char *text, int first, int second) {
  volatile int a = first, b = second;
  if (a < b && b < a) both_orders(text);
  if (a == b && a != b) equal_and_not(text);
  volatile int twice = a * 2;
  if (twice & 1) odd_double(text);
  if (a < b && (unsigned)b < (unsigned)a) other_sign(text);
  for (int turn = 0; turn < 2; turn++) {
    if (a < b) {
      a = text[0];
      if (b < a) order_changed(text);
    }
  }
}

int main(int argc, char **argv) {
  const char *text = argv[1];
  orders(text, -argc, argc);
  return 0;
}
