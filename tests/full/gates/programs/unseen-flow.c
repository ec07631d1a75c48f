/* Values that change along a way that no jump shows. */
#include "case.h"
#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>

SINK(second_return) // expect: reachable
static jmp_buf resume;
APART void leave(void) { longjmp(resume, 1); }
APART void by_setjmp(const char *text) {
  volatile int stage = 0;
  if (setjmp(resume)) {
    if (stage) second_return(text);
    return;
  }
  stage = 1;
  leave();
}

SINK(resumed_context) // expect: reachable
static ucontext_t context;
APART void by_context(const char *text) {
  volatile int stage = 0;
  getcontext(&context);
  if (stage) {
    resumed_context(text);
    return;
  }
  stage = 1;
  setcontext(&context);
}

SINK(after_signal) // expect: reachable
static volatile sig_atomic_t interrupted;
static void on_signal(int number) { interrupted = number; }
APART void by_signal(const char *text) {
  signal(SIGUSR1, on_signal);
  interrupted = 0;
  raise(SIGUSR1);
  if (interrupted) after_signal(text);
}

SINK(while_waiting) // expect: reachable
APART void by_signal_without_call(const char *text) {
  signal(SIGALRM, on_signal);
  interrupted = 0;
  ualarm(1000, 1000);
  interrupted = 0;
  while (!interrupted) {}
  ualarm(0, 0);
  while_waiting(text);
}

int main(int argc, char **argv) {
  by_setjmp(argv[1]);
  by_context(argv[1]);
  by_signal(argv[1]);
  by_signal_without_call(argv[1]);
  return 0;
}
