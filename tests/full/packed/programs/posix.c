/* One way to run unseen code for each macro, and the ordinary uses of the same functions. */
#include "target.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ALL (PROT_READ | PROT_WRITE | PROT_EXEC)
#define FRESH(protection) mmap(NULL, PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)

#ifdef WRITABLE_SEGMENT
__asm__(".section .scratch, \"awx\", %progbits\n.balign 16\ndata: .zero 16\n.text");
extern char data[] __attribute__((visibility("hidden")));
#else
static char data[PAGE] __attribute__((aligned(PAGE)));
#endif

/* The compiler makes no code of this. */
__attribute__((noinline)) static void removed(void) { puts("removed"); }
static int is_enabled(void) { return 0; }

static inline __attribute__((always_inline)) long raw(long number, void *address, long size, long protection) {
#if defined __x86_64__ || defined __i386__
#if defined __x86_64__
  __asm__ volatile("syscall" : "+a"(number) : "D"(address), "S"(size), "d"(protection) : "rcx", "r11", "memory");
#else
  __asm__ volatile("int $0x80" : "+a"(number) : "b"(address), "c"(size), "d"(protection) : "memory");
#endif
  return number;
#elif defined __aarch64__
  register long n __asm__("x8") = number, a __asm__("x0") = (long)address, b __asm__("x1") = size,
                  c __asm__("x2") = protection;
  __asm__ volatile("svc 0" : "+r"(a) : "r"(n), "r"(b), "r"(c) : "memory");
  return a;
#else
  register long n __asm__("a7") = number, a __asm__("a0") = (long)address, b __asm__("a1") = size,
                  c __asm__("a2") = protection;
  __asm__ volatile("ecall" : "+r"(a) : "r"(n), "r"(b), "r"(c) : "memory");
  return a;
#endif
}

#if defined WRAPPER
APART int protect(void *address, int protection) { return mprotect(PAGE_OF(address), 2 * PAGE, protection) != 0; }
#elif defined RAW_WRAPPER
APART long call(long number, void *address, long size, long protection) {
  return raw(number, address, size, protection);
}
#elif defined DEAD_REQUEST
APART void never(void) { mprotect(PAGE_OF(decoy), PAGE, ALL); }
#elif defined THREADS
static void *work(void *nothing) { return nothing; }
#endif

#ifdef BRANCHES
APART void behind_zero(void) { puts("dead"); }
APART void behind_root(void) { puts("gated"); }
APART void branches(void) {
  int zero = 0;
  if (zero) behind_zero();
  if (geteuid() == 0) behind_root();
}
#endif

int main(int argc, char **argv) {
  void *place = decoy;
  if (is_enabled()) removed();
#ifdef BRANCHES
  branches();
#endif
#if defined OWN_CODE
  mprotect(PAGE_OF(decoy), 2 * PAGE, ALL);
#elif defined WRAPPER
  protect(decoy, ALL);
#elif defined POINTER
  int (*volatile change)(void *, size_t, int) = mprotect;
  change(PAGE_OF(decoy), 2 * PAGE, ALL);
#elif defined LOOKED_UP
  ((int (*)(void *, size_t, int))dlsym(RTLD_DEFAULT, "mprotect"))(PAGE_OF(decoy), 2 * PAGE, ALL);
#elif defined BY_NUMBER
  syscall(SYS_mprotect, PAGE_OF(decoy), 2 * PAGE, ALL);
#elif defined RAW
  raw(SYS_mprotect, PAGE_OF(decoy), 2 * PAGE, ALL);
#elif defined RAW_WRAPPER
  call(SYS_mprotect, PAGE_OF(decoy), 2 * PAGE, ALL);
#elif defined NEW_MEMORY
  place = FRESH(ALL);
#else
  place = data;
#endif
  write_jump(place, argv[1]);

#if defined OWN_DATA
  mprotect(data, PAGE, PROT_READ | PROT_EXEC);
#elif defined MEMORY_FILE
  pwrite(open("/proc/self/mem", O_RDWR), data, JUMP, (uintptr_t)decoy);
  place = decoy;
#elif defined GUARD_PAGE || defined DEAD_REQUEST || defined THREADS
  mprotect(FRESH(PROT_READ | PROT_WRITE), PAGE, PROT_NONE);
  mprotect(data, PAGE, PROT_READ);
  syscall(SYS_getpid);
  place = decoy;
#endif
#ifdef THREADS
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  pthread_join(thread, NULL);
#endif
  run(place);
  return 0;
}
