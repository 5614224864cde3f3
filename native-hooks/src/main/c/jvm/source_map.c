#include "jvm/source_map.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "record/loss.h"
#include "tables/hash.h"

enum { BUCKETS = 1024, MAX_BYTES = 16 << 20 };

typedef struct source_map {
  struct source_map *next;
  uint64_t type;
  char text[];
} source_map;

atomic_uint gs_source_map_changes;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static source_map *buckets[BUCKETS];
static size_t bytes;

static uint64_t hash_of(const char *type) {
  return gs_hash_bytes(GS_EMPTY_HASH, type, strlen(type));
}

static source_map **link_to(uint64_t type) {
  source_map **link = &buckets[type % BUCKETS];
  while (*link && (*link)->type != type) link = &(*link)->next;
  return link;
}

void gs_set_source_map(const char *type, const char *map) {
  uint64_t hash = hash_of(type);
  size_t length = strlen(map);
  pthread_mutex_lock(&lock);
  source_map **link = link_to(hash), *old = *link, *added;
  if (old) {
    gs_source_map_changes += strcmp(old->text, map) != 0;
    *link = old->next;
    bytes -= strlen(old->text);
    free(old);
  }
  if (bytes + length > MAX_BYTES) {
    GS_NOTICE_ONCE(
        "too many classes have inlined code; further ones' lines may be wrong in stacks");
  } else if (length && (added = malloc(sizeof *added + length + 1))) {
    *added = (source_map){*link, hash};
    memcpy(added->text, map, length + 1);
    *link = added;
    bytes += length;
  }
  pthread_mutex_unlock(&lock);
}

// Reads `sign` and the number after it, if they come next.
static int64_t number_after(char sign, const char **at, int64_t otherwise) {
  if (**at != sign || (*at)[1] < '0' || (*at)[1] > '9') return otherwise;
  int64_t number = 0;
  while (*++*at >= '0' && **at <= '9') number = (number * 10 + **at - '0') & INT32_MAX;
  return number;
}

// A row is "ID NAME", or "+ ID NAME" with a path in the next.
static const char *file_named(const char *section, int64_t id) {
  for (const char *at = section; (at = strchr(at, '\n')) && at[1] != '*';) {
    int has_path = !strncmp(at, "\n+ ", 3);
    at += 2 * has_path;
    if (number_after(*at, &at, -1) == id && *at == ' ') return at + 1;
    if (has_path && !(at = strchr(at, '\n'))) break;
    at++;
  }
  return NULL;
}

// A row is "SOURCE_LINE#FILE,COUNT:LINE,STEP". Only the two lines are always there.
static int apply(const char *map, int line, char *file, size_t size) {
  const char *files = strstr(map, "\n*F\n"), *at = strstr(map, "\n*L\n");
  if (!files || !at) return line;
  at += 3;
  for (int64_t id = 0, source; (source = number_after('\n', &at, -1)) >= 0;) {
    id = number_after('#', &at, id);
    int64_t count = number_after(',', &at, 1);
    int64_t offset = line - number_after(':', &at, INT32_MAX);
    int64_t step = number_after(',', &at, 1);
    if (offset < 0 || offset >= count * step) continue;
    const char *name = file_named(files + 3, id);
    if (!name) break;
    snprintf(file, size, "%.*s", (int)strcspn(name, "\n"), name);
    return (int)(source + offset / step);
  }
  return line;
}

int gs_map_to_source(const char *type, int line, char *file, size_t size) {
  pthread_mutex_lock(&lock);
  const source_map *map = *link_to(hash_of(type));
  if (map) line = apply(map->text, line, file, size);
  pthread_mutex_unlock(&lock);
  return line;
}
