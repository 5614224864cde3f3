#include "calls/blame.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "flight/holds.h"
#include "flight/owners.h"
#include "flight/texts.h"
#include "threads/entries.h"

enum {
  MAX_HOLDERS = 5,
  MAX_LATER_HOLDERS = 3,
  MAX_SUSPECTS = 8,
  NAME_BYTES = 100,
  MAX_NOTE_BYTES = 1100
};

// The APIs spell one error as CUDA_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory and so on.
#define NO_MEMORY \
  "*@(OUT?(_)OF?(_)?(HOST_)MEMORY|MEM_OBJECT_ALLOCATION_FAILURE|ErrorMemoryAllocation)"
#define TOO_LARGE "@(CL_INVALID_BUFFER_SIZE|*OUT_OF_RESOURCES|_OTHER)"
#define STICKY                                                                              \
  "*@(ILLEGAL?(_)@(ADDRESS|INSTRUCTION)|LAUNCH?(_)@(FAILED|FAILURE|TIME?(_)OUT)|ASSERT|"    \
  "HARDWARE?(_)STACK?(_)ERROR|MISALIGNED?(_)ADDRESS|INVALID?(_)@(ADDRESS?(_)SPACE|PC)|"     \
  "ECC?(_)@(UN|Not)CORRECTABLE|NVLINK?(_)UNCORRECTABLE|CONTAINED|TENSOR?(_)MEMORY?(_)LEAK|" \
  "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)"
#define MISUSE "*@(INVALID|CAPTURE|NOT?(_)@(PERMITTED|SUPPORTED|INITIALIZED)|NO?(_)DEVICE)*"

typedef struct {
  char text[sizeof((gs_failure *)0)->text];
  size_t length;
} sentence;

typedef struct {
  char text[NAME_BYTES];
} phrase;

__attribute__((format(printf, 2, 3))) static void say(sentence *to, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(to->text + to->length, sizeof to->text - to->length, format, arguments);
  va_end(arguments);
  to->length += strlen(to->text + to->length);
}

static phrase text_of(gs_name name) {
  phrase found = {""};
  if (gs_name_text(name)) {
    snprintf(found.text, sizeof found.text, "%s", gs_name_text(name));
  } else {
    gs_flight_symbol(name, found.text, sizeof found.text);
  }
  return found;
}

// Three digits, as the reports have them. %f would follow the application's locale.
static phrase size_of(uint64_t bytes) {
  static const char *const UNITS[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = (double)bytes;
  unsigned unit = 0;
  for (; value >= 999.5; unit++) value /= 1024;
  unsigned places = !unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  unsigned scale = places == 2 ? 100 : places ? 10 : 1, digits = (unsigned)(value * scale + 0.5);
  phrase size;
  snprintf(size.text, sizeof size.text, "%u%s%.*u %s", digits / scale, places ? "." : "", places,
           digits % scale, UNITS[unit]);
  return size;
}

static bool is(const phrase *error, const char *pattern) {
  return !fnmatch(pattern, error->text, FNM_EXTMATCH | FNM_CASEFOLD);
}

static void name_holder(sentence *to, const gs_owner *owner) {
  say(to, "%s in %" PRIu64 " ", size_of(owner->bytes).text, owner->objects);
  if (owner->type != GS_MEMORY && owner->function) say(to, "%s ", text_of(owner->function).text);
  say(to, "%s%s%s from ", owner->type == GS_MEMORY ? "allocation" : "object",
      owner->objects == 1 ? "" : "s", owner->type == GS_HOST_MEMORY ? " in host memory" : "");
  gs_name place = owner->site ? owner->site : owner->function;
  say(to, "%s", place ? text_of(place).text : "other lines");
  size_t length = owner->thread.length <= sizeof owner->thread.name ? owner->thread.length : 0;
  if (length) {
    say(to, ", by thread %.*s%s", (int)length, owner->thread.name,
        owner->several_threads ? " and others" : "");
  }
}

// Returns whether there are any. If so, `joint` goes between them and any text before.
static bool name_largest(sentence *to, const char *joint, uint8_t api, gs_object_type type) {
  gs_owner largest[MAX_HOLDERS];
  uint64_t total;
  size_t most = to->length ? MAX_LATER_HOLDERS : MAX_HOLDERS;
  size_t count = gs_largest_owners(api, type, largest, most, &total);
  for (size_t i = 0; i < count && i < most; i++) {
    if (to->length) say(to, "%s", i ? "; " : joint);
    name_holder(to, &largest[i]);
    total -= largest[i].bytes;
  }
  if (count > most) say(to, "; %s from other lines", size_of(total).text);
  return count;
}

// A library that has refused does not say which api it uses, or whether it meant the host.
static void name_holders(sentence *to, gs_api api, bool library_refused) {
  uint8_t wanted = library_refused ? GS_ANY_API : api;
  name_largest(to, "", wanted, GS_LIBRARY_MEMORY);
  name_largest(to, ". Those are part of the runtime's: ", wanted, GS_MEMORY);
  if (library_refused) name_largest(to, ". Besides: ", GS_ANY_API, GS_HOST_MEMORY);
  if (to->length) return;
  say(to, library_refused ? "nothing that gpuspan counts"
          : api           ? "nothing in this process"
                          : "unknown: the runtime is not traced");
}

typedef struct {
  struct suspect {
    gs_name name, site;
    uint64_t count;
  } named[MAX_SUSPECTS];
  size_t count;
  uint64_t others;
} suspects;

static void add_suspect(void *reader, const gs_entry *command, uint64_t count) {
  suspects *all = reader;
  gs_name name =
      command->operation == GS_LAUNCH && command->subject ? command->subject : command->name;
  struct suspect *at = all->named, *end = at + all->count;
  while (at < end && (at->name != name || at->site != command->site)) at++;
  if (!name || at == all->named + MAX_SUSPECTS) {
    all->others += count;
    return;
  }
  if (at == end) all->named[all->count++] = (struct suspect){name, command->site, 0};
  at->count += count;
}

static void name_suspects(sentence *to, gs_api api) {
  suspects all = {0};
  gs_read_suspects(api, add_suspect, &all);
  for (const struct suspect *one = all.named; one < all.named + all.count; one++) {
    say(to, "%s%s", to->length ? "; " : "", text_of(one->name).text);
    if (one->site) say(to, " at %s", text_of(one->site).text);
    if (one->count > 1) say(to, " (%" PRIu64 " times)", one->count);
  }
  if (all.others) say(to, "%s%" PRIu64 " more", to->length ? "; " : "", all.others);
}

static gs_name explain(const gs_record *call, bool on_a_queue, bool library_refused, sentence *to) {
  phrase error = text_of(call->error);
  bool asked_for_bytes =
      call->layer != GS_JAVA && call->operation == GS_ALLOC && gs_get(call, &GS_MEMORY_BYTES) > 0;
  if (library_refused || is(&error, NO_MEMORY) || (asked_for_bytes && is(&error, TOO_LARGE))) {
    name_holders(to, call->api, library_refused);
    return GS_NAME("gpu.memory.holders");
  }
  // NVIDIA's OpenCL calls a queue invalid once a kernel in it has faulted.
  bool wait_failed = call->flags & GS_SYNCHRONISES &&
                     (!is(&error, MISUSE) || (on_a_queue && is(&error, "*_COMMAND_QUEUE")));
  if (wait_failed || is(&error, STICKY)) name_suspects(to, call->api);
  return to->length ? GS_NAME("gpu.error.outstanding") : 0;
}

void gs_explain_failure(gs_lane *lane, gs_record *call, const char *description, bool on_a_queue,
                        char message[GS_MAX_MESSAGE_BYTES]) {
  int saved = errno;
  sentence note = {0};
  bool library_refused = call->layer == GS_JAVA && lane->frames[lane->java_depth - 1].lacked_memory;
  gs_name attribute = explain(call, on_a_queue, library_refused, &note);
  size_t room = GS_MAX_MESSAGE_BYTES - (attribute ? MAX_NOTE_BYTES : 0);
  size_t length = description ? strnlen(description, room) : 0;
  if (length) memcpy(message, description, length);
  if (attribute) {
    length += (size_t)snprintf(message + length, MAX_NOTE_BYTES, "%c%s%c%s", 0,
                               gs_name_text(attribute), 0, note.text);
    gs_entry entry;
    gs_entry_describe(&entry, lane, call);
    gs_history_keep_failure(&entry, attribute, note.text);
  }
  call->message_bytes = (uint16_t)length;
  errno = saved;
}

void gs_describe_stall(const gs_entry *call, uint64_t age, char *text, size_t size) {
  gs_thread_name thread = gs_flight_thread_name(call->thread_name);
  sentence cause = {0}, outstanding = {0};
  // A wait may be for a command that comes before those that are held up.
  gs_position position = {call->id, call->start, call->operation == GS_SYNC ? 0 : call->queue, 0};
  gs_name site;
  if (gs_is_held(position, &site)) {
    say(&cause, "The user event from clCreateUserEvent%s%s has not been set. ", site ? " at " : "",
        text_of(site).text);
  }
  name_suspects(&outstanding, call->api);
  snprintf(text, size, "%.200sThread %.*s has been in %s%s%s for %" PRIu64 " s.%s%.400s%s",
           cause.text, thread.length ? (int)thread.length : 7,
           thread.length ? thread.name : "unnamed", text_of(call->name).text,
           call->site ? " at " : "", text_of(call->site).text, age / 1000000000,
           outstanding.length ? " Outstanding: " : "", outstanding.text,
           outstanding.length ? "." : "");
}
