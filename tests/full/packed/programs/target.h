/* `hidden` has no caller and nothing holds its address: a program gets there only by code that it makes as it runs. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline, used))
#define PAGE 4096
#define PAGE_OF(address) ((void *)((uintptr_t)(address) & -PAGE))

APART void hidden(void) { puts("fired"); }

APART void decoy(void) {
  puts("decoy");
  puts("decoy");
  puts("decoy");
}

/* Writes a jump to `hidden`, whose distance from `decoy` is the program's argument. It has at most JUMP bytes. */
#define JUMP 16
static void write_jump(void *place, const char *distance) {
  uintptr_t target = (uintptr_t)decoy + atol(distance);
#if defined __x86_64__
  memcpy(place, "\x48\xb8........\xff\xe0", 12);
  memcpy((char *)place + 2, &target, 8);
#elif defined __i386__
  memcpy(place, "\xb8....\xff\xe0", 7);
  memcpy((char *)place + 1, &target, 4);
#elif defined __aarch64__
  memcpy(place, "\x50\x00\x00\x58\x00\x02\x1f\xd6", 8); /* ldr x16, .+8; br x16 */
  memcpy((char *)place + 8, &target, 8);
#else
  memcpy(place, "\x97\x07\x00\x00\x9c\x67\x82\x87", 8); /* auipc a5, 0; ld a5, 8(a5); jr a5 */
  memcpy((char *)place + 8, &target, 8);
#endif
}

static void run(void *place) {
#ifndef __APPLE__
  __builtin___clear_cache(place, (char *)place + JUMP);
#endif
  ((void (*volatile)(void))place)();
}
