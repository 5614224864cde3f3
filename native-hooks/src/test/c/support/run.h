// Runs each test in a process of its own, since the library starts only once in each.
#ifndef GPUSPAN_TEST_SUPPORT_RUN_H
#define GPUSPAN_TEST_SUPPORT_RUN_H

#include <stdbool.h>

#define RUN(test) run_in_child(test, #test)

// Returns whether it passed.
bool run_in_child(void (*test)(void), const char *name);

// Prints how many passed and failed, and returns main's result.
int summarise_tests(void);

#endif
