// Catches what the library says on standard error.
#ifndef GPUSPAN_TEST_SUPPORT_NOTICES_H
#define GPUSPAN_TEST_SUPPORT_NOTICES_H

#include <stdbool.h>

// Holds back standard error, until the second function says whether it got one line, with `text`.
void listen_for_notices(void);
bool only_notice_has(const char *text);

#endif
