/* Debian's cross toolchains have no libcrypt, libpam or libcap. This is linked under each of those names. */
#include <string.h>

#if defined(crypt_)
char *crypt(const char *key, const char *salt) { return strcmp(key, "secret") ? "ab..........." : "abNANd1rDfiNc"; }
#elif defined(pam_)
int pam_authenticate(void *session, int flags) { return (int)strlen(session); }
#else
void *cap_get_proc(void) { return strdup(""); }
int cap_get_flag(char *held, int capability, int set, int *value) { return *value = held[capability]; }
#endif
