#include "run.h"

#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { DEADLOCK_SECONDS = 600 };

static int passed, failed;

bool run_in_child(void (*test)(void), const char *name) {
  pid_t child = fork();
  CHECK(child >= 0);
  if (!child) {
    alarm(DEADLOCK_SECONDS);
    test();
    _exit(0);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child);
  if (status) fprintf(stderr, "%s: failed with wait status %#x\n", name, status);
  ++*(status ? &failed : &passed);
  return !status;
}

int summarise_tests(void) {
  printf("%d passed, %d failed\n", passed, failed);
  return failed != 0;
}
