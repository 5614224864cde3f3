#include "record/settings.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>

_Atomic unsigned gs_layers;
atomic_bool gs_recording, gs_times_everything, gs_profiles, gs_watches_stalls;
bool gs_forked, gs_emits_ranges;

static char enabled_options[256];
static sem_t woken;

bool gs_settings_start(const char *options) {
  snprintf(enabled_options, sizeof enabled_options, "%s", options);
  gs_emits_ranges = gs_option_enabled("emit-ranges");
  return sem_init(&woken, 0, 0) == 0;
}

bool gs_option_enabled(const char *name) {
  char entry[64];
  snprintf(entry, sizeof entry, ",%s,", name);
  return strstr(enabled_options, entry);
}

void (*_Atomic gs_on_first_use)(void);

static void prepare(void) {
  void (*action)(void) = gs_on_first_use;
  if (action) action();
}

bool gs_wake(void) {
  static pthread_once_t prepared = PTHREAD_ONCE_INIT;
  static atomic_bool done;
  if (!done) pthread_once(&prepared, prepare);
  return !done && !atomic_exchange(&done, true) && !sem_post(&woken);
}

void gs_await_wake(void) {
  while (sem_wait(&woken) && errno == EINTR) continue;
}
