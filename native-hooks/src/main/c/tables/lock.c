#include "tables/lock.h"

#include <errno.h>
#include <sched.h>
#include <time.h>

enum { SPINS = 200, YIELDS = 20, NAP_NS = 50 * 1000 };

// Yielding alone would never let a holder of lower priority run.
__attribute__((cold, noinline)) void gs_await_lock(gs_brief_lock *lock) {
  int saved_errno = errno;
  for (unsigned tries = 0; lock->is_taken || atomic_exchange(&lock->is_taken, true); tries++) {
    if (tries >= SPINS + YIELDS) {
      nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    } else if (tries >= SPINS) {
      sched_yield();
    }
  }
  errno = saved_errno;
}
