// C reads the table of functions as Java does: both are held to one list of right answers.
#include "backends/functions.h"

#include <stdio.h>
#include <string.h>

#include "support/check.h"

static const char *const APIS[] = {"", "opencl", "hip", "hsa", "cuda", "kfd", "drm", "nvidia"};
static const char *const OPERATIONS[] = {"OTHER", "LAUNCH", "COPY", "SYNC",
                                         "ALLOC", "FREE",   "BUILD"};
static const char *const TRAITS[] = {" CHATTY", " NO_STATUS", " CREATES",   " PINS",     " MAPS",
                                     " BLOCKS", " UPLOADS",   " DOWNLOADS", " ON_DEVICE"};

int main(void) {
  FILE *expected = fopen("../model/src/test/resources/functions.txt", "r");
  CHECK(expected);
  int checked = 0;
  for (char line[200], label[16], name[80], found[200]; fgets(line, sizeof line, expected);) {
    if (*line == '#') continue;
    CHECK(sscanf(line, "%15s %79s", label, name) == 2);
    gs_api api = GS_OPENCL;
    while (strcmp(APIS[api], label)) api++;
    gs_function function = gs_function_named(api, name);
    sprintf(found, "%s %s %s", label, gs_name_text(function.name), OPERATIONS[function.operation]);
    for (size_t bit = 0; bit < sizeof TRAITS / sizeof *TRAITS; bit++) {
      if (function.traits >> bit & 1) strcat(found, TRAITS[bit]);
    }
    if (strcmp(strcat(found, "\n"), line)) fprintf(stderr, "misjudged: %s", found);
    CHECK(!strcmp(found, line));
    checked++;
  }
  CHECK(checked && !fclose(expected));
}
