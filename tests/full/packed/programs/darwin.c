/* As posix.c, without headers, since macOS's are not at hand. It is built, and never run. */
int puts(const char *);
int mprotect(void *, unsigned long, int);

__attribute__((noinline, used)) void hidden(void) { puts("fired"); }

__attribute__((noinline)) void decoy(void) { puts("decoy"); }

int main(void) {
  mprotect((void *)((unsigned long)decoy & -16384), 16384, PROTECTION);
  decoy();
  return 0;
}
