// The tests' hold on gs_now. It never changes over to the processor's counter.
#ifndef GPUSPAN_TEST_SUPPORT_CLOCK_H
#define GPUSPAN_TEST_SUPPORT_CLOCK_H

#include "record/clock.h"

#define US INT64_C(1000)
#define MS (1000 * US)
#define SECOND (1000 * MS)

// From now on, time passes only when a test says so.
void stop_clock(void);

void pass_time(int64_t ns);

#endif
