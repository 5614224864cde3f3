#include "sampling/window.h"

#include "record/clock.h"

_Atomic uint64_t gs_window_from, gs_window_until;

// It is open before its start is read from the clock, so no batch after that time misses it.
void gs_open_window(uint64_t length_ns) {
  gs_window_from = 0;
  gs_window_until = gs_now() + length_ns;
  uint64_t now = gs_now();
  gs_window_from = now;
  gs_window_until = now + length_ns;
}

void gs_close_window(void) {
  uint64_t now = gs_now();
  if (now < gs_window_until) gs_window_until = now;
}
