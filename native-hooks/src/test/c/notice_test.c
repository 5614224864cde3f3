#include <assert.h>
#include <string.h>
#include <unistd.h>

#include "record/loss.h"

static void notice_reads(const char *text, const char *expected) {
  int ends[2], original = dup(STDERR_FILENO);
  assert(!pipe(ends));
  dup2(ends[1], STDERR_FILENO);
  gs_notice("%s", text);
  dup2(original, STDERR_FILENO);
  char line[100] = "";
  assert(read(ends[0], line, sizeof line - 1) > 0);
  assert(!strcmp(line + strlen("gpuspan: "), expected));
}

int main(void) {
  notice_reads("x\033y\nz", "x y z\n");
  notice_reads("x\u202ey\u202cz", "x   y   z\n");
  notice_reads("x\u200by\U000e0041z\x9b", "x   y    z \n");
  notice_reads("größe→\U0001f600", "größe→\U0001f600\n");
  notice_reads("cut\xe2\x80", "cut  \n");
  return 0;
}
