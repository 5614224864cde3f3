#include "rocr_double.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct signal_state {
  _Atomic int64_t value;
  gs_hsa_times times;
  struct signal_state *next_kept;
} signal_state;

#define STATE(signal) ((signal_state *)(uintptr_t)(signal))

bool refuses_copies, queue_is_intercepted;
void (*_Atomic during_load)(void), (*_Atomic during_timing)(void);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gs_hsa_queue queue = {.size = QUEUE_SIZE, .id = 9};
static gs_hsa_packet ring[QUEUE_SIZE];
static gs_hsa_signal submitted[QUEUE_SIZE];
static _Atomic uint64_t reserved;
static uint64_t shown, ran;
static gs_hsa_packet_handler *handler;
static void *handler_data;
static signal_state *_Atomic tools_signals;  // ROCr frees these when it shuts down

gs_hsa_signal new_signal(int64_t value) {
  signal_state *state = calloc(1, sizeof *state);
  state->value = value;
  return (uintptr_t)state;
}

void finish_work(gs_hsa_signal signal) {
  uint64_t now = gs_now() + CLOCK_OFFSET;
  STATE(signal)->times = (gs_hsa_times){now, now + WORK_NS};
  STATE(signal)->value--;
}

void write_packet(uint64_t index, gs_hsa_packet packet) {
  pthread_mutex_lock(&lock);
  ring[index % QUEUE_SIZE] = packet;
  pthread_mutex_unlock(&lock);
}

static void submit(const void *packets, uint64_t count) {
  for (const gs_hsa_packet *packet = packets; count--; packet++) {
    submitted[shown++ % QUEUE_SIZE] = packet->completion_signal;
  }
}

// Several at once, as ROCm 7 does.
void ring_doorbell(void) {
  pthread_mutex_lock(&lock);
  for (;;) {
    gs_hsa_packet *first = &ring[shown % QUEUE_SIZE], *end = first;
    while (end < ring + QUEUE_SIZE && end->header) end++;
    if (end == first) break;
    handler(first, end - first, shown, handler_data, submit);
    memset(first, 0, (end - first) * sizeof *first);
  }
  pthread_mutex_unlock(&lock);
}

gs_hsa_signal last_submitted_signal(void) { return submitted[(shown - 1) % QUEUE_SIZE]; }

int run_packets(void) {
  pthread_mutex_lock(&lock);
  int count = shown - ran;
  for (; ran < shown; ran++) {
    if (submitted[ran % QUEUE_SIZE]) finish_work(submitted[ran % QUEUE_SIZE]);
  }
  pthread_mutex_unlock(&lock);
  return count;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

static int succeed(void) { return 0; }

static int system_info(int attribute, void *value) {
  bool frequency = attribute == GS_HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY;
  *(uint64_t *)value = frequency ? 1000000000 : gs_now() + CLOCK_OFFSET;
  return 0;
}

static int iterate_agents(gs_hsa_visitor *visit, void *data) {
  return visit(CPU, data) | visit(GPU, data);
}

static int agent_info(gs_hsa_handle agent, int attribute, void *value) {
  if (attribute == GS_HSA_AGENT_INFO_DEVICE) *(int *)value = agent == GPU;
  if (attribute == GS_HSA_AGENT_INFO_NAME) strcpy(value, "gfx90a");
  return 0;
}

static int create_queue(gs_hsa_handle agent, uint32_t size, uint32_t type, void *on_error,
                        void *data, uint32_t scratch, uint32_t lds, gs_hsa_queue **out) {
  *out = &queue;
  queue_is_intercepted = false;
  ran = shown;
  return 0;
}

static int register_handler(gs_hsa_queue *of, gs_hsa_packet_handler *function, void *data) {
  handler = function;
  handler_data = data;
  queue_is_intercepted = true;
  return 0;
}

static uint64_t reserve(gs_hsa_queue *of, uint64_t count) {
  return atomic_fetch_add(&reserved, count);
}

static int create_signal(int64_t value, uint32_t count, void *consumers, uint64_t attributes,
                         gs_hsa_signal *out) {
  *out = new_signal(value);
  STATE(*out)->next_kept = atomic_exchange(&tools_signals, STATE(*out));
  return 0;
}

static int destroy_signal(gs_hsa_signal signal) {
  free(STATE(signal));
  return 0;
}

static void run_once(void (*_Atomic *action)(void)) {
  if (atomic_load_explicit(action, memory_order_relaxed)) atomic_exchange(action, NULL)();
}

static int64_t load(gs_hsa_signal signal) {
  run_once(&during_load);
  return STATE(signal)->value;
}

static void store(gs_hsa_signal signal, int64_t value) { STATE(signal)->value = value; }

static int copy_time(gs_hsa_signal signal, gs_hsa_times *times) {
  run_once(&during_timing);
  *times = STATE(signal)->times;
  return 0;
}

static int dispatch_time(gs_hsa_handle agent, gs_hsa_signal signal, gs_hsa_times *times) {
  return copy_time(signal, times);
}

static int copy(void) { return refuses_copies ? GS_HSA_ERROR_OUT_OF_RESOURCES : 0; }

static const gs_hsa_functions IMPLEMENTED = {
    .hsa_system_get_info = system_info,
    .hsa_iterate_agents = iterate_agents,
    .hsa_agent_get_info = agent_info,
    .hsa_queue_create = create_queue,
    .hsa_amd_queue_intercept_create = create_queue,
    .hsa_amd_queue_intercept_register = register_handler,
    .hsa_queue_add_write_index_screlease = reserve,
    .hsa_amd_signal_create = create_signal,
    .hsa_signal_destroy = destroy_signal,
    .hsa_signal_load_scacquire = load,
    .hsa_signal_silent_store_relaxed = store,
    .hsa_amd_profiling_get_dispatch_time = dispatch_time,
    .hsa_amd_profiling_get_async_copy_time = copy_time,
    .hsa_amd_memory_async_copy = (void *)copy,
};

static void **slot_in(gs_hsa_tables *tables, int table, int slot) {
  static void *nowhere;
  gs_hsa_table *of = table == GS_HSA_CORE ? tables->core_ : tables->amd_ext_;
  slot = GS_HSA_SLOT(table, slot, of->version);
  return slot < 0 ? &nowhere : &of->slots[slot];
}

static gs_hsa_version version_of(uint32_t major, int slots) {
  return (gs_hsa_version){.major_id = major, .minor_id = (2 + slots) * sizeof(void *)};
}

gs_hsa_tables *new_tables(uint32_t major, int amd_slots) {
  static gs_hsa_table core, amd;
  static gs_hsa_tables tables;
  tables = (gs_hsa_tables){version_of(major, 4), &core, &amd};
  core = (gs_hsa_table){.version = version_of(major == 1 ? 1 : 2, 125)};
  amd = (gs_hsa_table){.version = version_of(major == 1 ? 1 : 2, amd_slots)};
  for (int i = 0; i < 125; i++) core.slots[i] = succeed;
  for (int i = 0; i < amd_slots; i++) amd.slots[i] = succeed;
#define HSA_TRACED(...)
#define HSA_REPLACED HSA_USED
#define HSA_USED(table, slot, result, name, ...) \
  if (IMPLEMENTED.name) *slot_in(&tables, GS_HSA_##table, slot) = IMPLEMENTED.name;
#include "backends/rocm/hsa/functions.def"
  return &tables;
}

gs_hsa_functions functions_in(gs_hsa_tables *tables) {
#define HSA_TRACED(table, slot, name, ...) .name = *slot_in(tables, GS_HSA_##table, slot),
#define HSA_REPLACED HSA_USED
#define HSA_USED(table, slot, result, name, ...) HSA_TRACED(table, slot, name, )
  return (gs_hsa_functions){
#include "backends/rocm/hsa/functions.def"
  };
}
