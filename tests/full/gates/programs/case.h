/* A program is run as `main TEXT KEY`. TEXT is ordinary input, from "a" to "d". KEY is "secret" or "wrong". */
#define _GNU_SOURCE 1
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noinline, noclone))
#endif

#ifdef __cplusplus
#define PLAIN extern "C"
#else
#define PLAIN
#endif

/* Says its name at once, since the run may end in a trap. */
#define SINK(name) \
  PLAIN APART void name(const char *text) { dprintf(1, "fired " #name " %s\n", text); }
