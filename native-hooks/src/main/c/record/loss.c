#include "record/loss.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static _Atomic uint64_t totals[GS_LOSS_COUNT];

void gs_count_loss(gs_loss reason, uint64_t spans) {
  atomic_fetch_add_explicit(&totals[reason], spans, memory_order_relaxed);
}

uint64_t gs_loss_total(gs_loss reason) { return atomic_load(&totals[reason]); }

const char *gs_loss_label(gs_loss reason) {
#define LABEL(name, label) label,
  static const char *const labels[] = {GS_LOSSES(LABEL)};
  return reason < GS_LOSS_COUNT ? labels[reason] : NULL;
}

__attribute__((cold, noinline)) void gs_notice(const char *format, ...) {
  int saved = errno;
  char line[1024] = "gpuspan: ";
  size_t length = strlen(line);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line + length, sizeof line - length, format, arguments);
  va_end(arguments);
  for (; line[length]; length++) {
    if ((unsigned char)line[length] < ' ' || line[length] == 0x7f) line[length] = ' ';
  }
  line[length++] = '\n';
  // One write, so that the line stays whole. If standard error is closed, nobody can be told.
  ssize_t ignored = write(STDERR_FILENO, line, length);
  (void)ignored;
  errno = saved;
}
