/* Preloaded, so that any user can run a sample as any other. */
#include <stdlib.h>
#include <unistd.h>

uid_t geteuid(void) { return (uid_t)atoi(getenv("ASSAY_EUID")); }
