// The tables that the hooks share: names, fields, maps and pools.
#include <string.h>

#include "support/calls.h"
#include "support/notices.h"
#include "tables/handle_map.h"
#include "tables/hash.h"
#include "tables/pool.h"

static void values_that_do_not_fit_are_left_out(void) {
  static gs_field own = {.attribute = "test.own", .type = GS_HEX};
  gs_record record = {0};
  gs_put(&record, &own, INT64_MAX);
  gs_put(&record, &GS_KERNEL_NAME, 0);
  CHECK(record.field_count == 0 && gs_get(&record, &own) == GS_ABSENT);
  for (int i = 0; i < 2 * GS_MAX_FIELDS; i++) gs_put(&record, &own, -3);
  CHECK(record.field_count == GS_MAX_FIELDS && gs_get(&record, &own) == -3);
  CHECK(number_in(&record, "test.own") == -3);
}

static gs_name shared_names[2][1000];

static void intern_many(int thread) {
  for (int i = 0; i < 1000; i++) {
    char text[32];
    snprintf(text, sizeof text, "shared_%d", i);
    CHECK(is_text(shared_names[thread][i] = gs_intern(text), text));
  }
}

static void names_are_shared_and_bounded(void) {
  on_threads(2, intern_many);
  CHECK(!memcmp(shared_names[0], shared_names[1], sizeof shared_names[0]));

  int count = 0;
  char text[32];
  listen_for_notices();
  do snprintf(text, sizeof text, "kernel_%d", count++);
  while (gs_intern(text));
  CHECK(only_notice_has("too many distinct names") && count > 100000);
  CHECK(gs_intern("shared_0") == shared_names[0][0] && gs_intern_constant("CL_LATE_ERROR"));
}

static void a_map_agrees_with_an_array(void) {
  static gs_handle_map map;
  static uint64_t expected[700];
  srand(1);
  for (uint64_t step = 1; step < 200000; step++) {
    size_t i = (size_t)rand() % 700;
    void *address = (void *)((i + 1) << 12);
    CHECK(gs_handle_get(&map, address) == expected[i]);
    if (rand() % 3) {
      CHECK(gs_handle_put(&map, address, expected[i] = step));
    } else {
      CHECK(gs_handle_take(&map, address) == expected[i]);
      expected[i] = 0;
    }
  }
}

enum { POOL_SIZE = 3 };
static gs_pool pool;
static _Atomic uint32_t links[POOL_SIZE + 1];
static int holders[POOL_SIZE + 1];  // not atomic, so TSan sees two threads with one number

static _Atomic uint32_t *link_of(uint32_t number) { return &links[number]; }

static void take_and_return(int thread) {
  (void)thread;
  for (int i = 0; i < 20000; i++) {
    uint32_t number = gs_pool_take(&pool, POOL_SIZE, link_of);
    if (!number) continue;
    CHECK(number <= POOL_SIZE && !holders[number]++);
    holders[number]--;
    gs_pool_return(&pool, number, number, link_of);
  }
}

static void a_pool_gives_each_number_to_one_thread_at_a_time(void) {
  on_threads(2 * POOL_SIZE, take_and_return);
  unsigned taken = 0;
  for (int i = 0; i < POOL_SIZE; i++) taken |= 1u << gs_pool_take(&pool, POOL_SIZE, link_of);
  CHECK(taken == 0xe && !gs_pool_take(&pool, POOL_SIZE, link_of));
}

static void a_handle_map_is_bounded_and_can_be_cleared(void) {
  static gs_handle_map map;
  uintptr_t end = 8;
  while (gs_handle_put(&map, (void *)end, end + 1)) end += 8;
  CHECK(end / 8 > 250000 && !gs_handle_get(&map, (void *)end));
  for (uintptr_t key = 8; key < end; key += 8) CHECK(gs_handle_get(&map, (void *)key) == key + 1);
  gs_handle_clear(&map);
  for (uintptr_t key = 8; key < end; key += 8) CHECK(!gs_handle_get(&map, (void *)key));
  CHECK(gs_handle_put(&map, (void *)end, 1));
}

static void scattered_handles_fill_a_map_far_enough(void) {
  static gs_handle_map map;
  for (uint64_t i = 1; i <= 250000; i++) CHECK(gs_handle_put(&map, (void *)gs_mix(i), i));
}

enum { TAKERS = 4, HANDLES = 20000 };
static gs_handle_map shared;
static _Atomic uint64_t taken_sum;

static void add_then_take(int thread) {
  for (uintptr_t i = 2; i < HANDLES; i++) CHECK(gs_handle_add(&shared, (void *)i, thread + 1));
  for (uintptr_t i = 2; i < HANDLES; i++) taken_sum += gs_handle_take(&shared, (void *)i);
}

static void each_value_is_taken_once_while_a_map_grows(void) {
  on_threads(TAKERS, add_then_take);
  for (uintptr_t i = 2; i < HANDLES; i++) {
    for (uint64_t left; (left = gs_handle_take(&shared, (void *)i));) taken_sum += left;
  }
  CHECK(taken_sum == (HANDLES - 2) * TAKERS * (TAKERS + 1) / 2);
}

static int64_t age_by_value(uint64_t value, uint64_t newest) { return (int64_t)(newest - value); }

static void a_cache_forgets_the_oldest_and_never_grows(void) {
  static gs_handle_map by_age, anyhow;
  for (uint64_t i = 1; i <= 200000; i++) {
    gs_handle_cache(&by_age, (void *)gs_mix(i), i, age_by_value);
    gs_handle_cache(&anyhow, (void *)gs_mix(i), 1, NULL);
    gs_handle_cache(&anyhow, (void *)gs_mix(i), i, NULL);
    CHECK(gs_handle_get(&anyhow, (void *)gs_mix(i)) == i);
  }
  for (uint64_t i = 1; i <= 1000; i++) {
    CHECK(!gs_handle_get(&by_age, (void *)gs_mix(i)));
    CHECK(gs_handle_get(&by_age, (void *)gs_mix(199000 + i)) == 199000 + i);
  }
  CHECK(!by_age.overflow[0] && !anyhow.overflow[0]);
}

int main(void) {
  RUN(values_that_do_not_fit_are_left_out);
  RUN(names_are_shared_and_bounded);
  RUN(a_map_agrees_with_an_array);
  RUN(a_pool_gives_each_number_to_one_thread_at_a_time);
  RUN(scattered_handles_fill_a_map_far_enough);
  RUN(each_value_is_taken_once_while_a_map_grows);
  RUN(a_cache_forgets_the_oldest_and_never_grows);
  RUN(a_handle_map_is_bounded_and_can_be_cleared);
  return summarise_tests();
}
