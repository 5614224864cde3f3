// The list of pending device work, with a back end whose commands end when the test says so.
#include "device/pending.h"

#include "support/calls.h"

typedef struct {
  atomic_bool has_ended;
  int writes;  // not atomic, so TSan sees two threads with one command
} command;

static atomic_int asked, asked_as_oldest, written;

static bool is_done(void *pending, bool is_oldest) {
  asked++;
  asked_as_oldest += is_oldest;
  return ((command *)pending)->has_ended;
}

static void count_write(void *pending, uint64_t now) {
  CHECK(now && !((command *)pending)->writes++);
  written++;
}

static gs_pending_source source = {.is_done = is_done, .write = count_write};
static gs_pending_list lists[2];

static command *add(gs_pending_list *list, bool has_ended) {
  command *added = gs_pending_new();
  CHECK(added);
  *added = (command){has_ended, 0};
  gs_pending_add(&source, list, added);
  return added;
}

static void assert_all_places_are_free(void) {
  for (int i = 0; i < GS_MAX_PENDING; i++) CHECK(gs_pending_new());
  CHECK(!gs_pending_new());
}

static void a_wait_stops_at_an_unfinished_command_and_a_sweep_passes_it(void) {
  lists[0].in_order = true;
  add(&lists[0], true);
  command *stuck = add(&lists[0], false);
  add(&lists[0], true);
  gs_pending_collect(&lists[0]);
  CHECK(asked == 2 && written == 1);
  pass_time(SECOND);
  gs_pending_poll(&source, false);
  CHECK(asked == 4 && asked_as_oldest == 3 && written == 2);
  stuck->has_ended = true;
  add(&lists[0], true);
  gs_pending_collect(&lists[0]);
  CHECK(written == 4 && !gs_pending_any(&lists[0]));
  assert_all_places_are_free();
}

static void what_was_checked_or_abandoned_is_written_without_asking_again(void) {
  add(&lists[0], true);
  add(&lists[1], false);
  gs_pending_check(&source);
  gs_pending_abandon(&lists[1]);
  CHECK(asked == 2 && !written);
  gs_pending_poll(&source, false);
  CHECK(asked == 2 && written == 2);
}

static void a_closed_source_is_left_alone_until_it_reopens(void) {
  add(&lists[0], true);
  add(&lists[0], false);
  gs_pending_poll(&source, true);
  add(&lists[0], true);
  gs_pending_check(&source);
  gs_pending_collect(&lists[0]);
  gs_pending_poll(&source, true);
  CHECK(asked == 2 && written == 1);
  gs_pending_reopen(&source);
  add(&lists[0], true);
  gs_pending_collect(&lists[0]);
  CHECK(asked == 3 && written == 2);
  assert_all_places_are_free();
}

enum { THREADS = 4, ROUNDS = 10000 };

static void add_and_collect(int thread) {
  for (int i = 0; i < ROUNDS; i++) {
    add(&lists[i % 2], false)->has_ended = true;
    if (i % 7 == 0) gs_pending_check(&source);
    if (i % 11 == 0) gs_pending_collect(&lists[thread % 2]);
    if (i % 13 == 0 && !thread) gs_pending_poll(&source, false);
  }
}

static void each_command_is_written_once_among_threads(void) {
  on_threads(THREADS, add_and_collect);
  gs_pending_poll(&source, true);
  CHECK(written == THREADS * ROUNDS);
  assert_all_places_are_free();
}

int main(void) {
  RUN(a_wait_stops_at_an_unfinished_command_and_a_sweep_passes_it);
  RUN(what_was_checked_or_abandoned_is_written_without_asking_again);
  RUN(a_closed_source_is_left_alone_until_it_reopens);
  RUN(each_command_is_written_once_among_threads);
  return summarise_tests();
}
