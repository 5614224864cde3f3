#include "notices.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static FILE *notices;
static int real_stderr;

void listen_for_notices(void) {
  real_stderr = dup(STDERR_FILENO);
  dup2(fileno(notices = tmpfile()), STDERR_FILENO);
}

bool only_notice_has(const char *text) {
  dup2(real_stderr, STDERR_FILENO);
  close(real_stderr);
  rewind(notices);
  char line[1024];
  bool found = fgets(line, sizeof line, notices) && strstr(line, text) && fgetc(notices) == EOF;
  fclose(notices);
  return found;
}
