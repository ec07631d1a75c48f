/* Preloaded, so that any user can run a program on both sides of its checks. With OPEN set, all of them pass. */
#include <stdlib.h>

static int is_open(void) { return getenv("OPEN") != NULL; }

unsigned getuid(void) { return is_open() ? 0 : 1000; }
unsigned geteuid(void) { return getuid(); }
unsigned getegid(void) { return getuid(); }

void *cap_get_proc(void) { return NULL; }

int cap_get_flag(void *held, int capability, int set, int *value) {
  *value = is_open();
  return 0;
}

/* 7 is PAM_AUTH_ERR. */
int pam_authenticate(void *session, int flags) { return is_open() ? 0 : 7; }
