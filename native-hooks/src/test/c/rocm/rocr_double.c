#include "rocr_double.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

typedef struct signal_state {
  _Atomic int64_t value;
  gs_hsa_times times;
  struct signal_state *next_kept;
} signal_state;

#define STATE(signal) ((signal_state *)(uintptr_t)(signal))

bool refuses_copies, queue_is_timed, ring_is_on_device, doorbell_is_enough;
_Atomic uint64_t device_write_index, device_doorbell_end;
gs_hsa_packet last_packet;
void (*_Atomic during_load)(void), (*_Atomic during_timing)(void);

enum { DOORBELL = 8 };

static pthread_mutex_t device = PTHREAD_MUTEX_INITIALIZER;
static gs_hsa_queue queue = {.doorbell_signal = DOORBELL, .id = 9};
static _Atomic uint64_t read_index;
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

static gs_hsa_packet *slot_of(uint64_t index) {
  return (gs_hsa_packet *)queue.base_address + index % queue.size;
}

void write_packet(uint64_t index, gs_hsa_packet packet) {
  while (index - read_index >= queue.size) sched_yield();
  memcpy(&slot_of(index)->setup, &packet.setup, sizeof packet - sizeof packet.header);
  __atomic_store_n(&slot_of(index)->header, packet.header, __ATOMIC_RELEASE);
}

static bool run_packet(void) {
  uint64_t index = read_index;
  if (index >= device_doorbell_end) return false;
  if (index >= device_write_index && !doorbell_is_enough) return false;
  gs_hsa_packet *packet = slot_of(index);
  if (__atomic_load_n(&packet->header, __ATOMIC_ACQUIRE) == GS_HSA_PACKET_TYPE_INVALID)
    return false;
  last_packet = *packet;
  __atomic_store_n(&packet->header, GS_HSA_PACKET_TYPE_INVALID, __ATOMIC_RELEASE);
  read_index++;
  if (last_packet.completion_signal) finish_work(last_packet.completion_signal);
  return true;
}

int run_packets(void) {
  int count = 0;
  pthread_mutex_lock(&device);
  while (run_packet()) count++;
  pthread_mutex_unlock(&device);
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
  if (attribute == GS_HSA_AMD_AGENT_INFO_UUID) strcpy(value, "GPU-XX");
  return 0;
}

static int create_queue(gs_hsa_handle agent, uint32_t size, uint32_t type, void *on_error,
                        void *data, uint32_t scratch, uint32_t lds, gs_hsa_queue **out) {
  assert(size <= MAX_QUEUE_SIZE);
  free(queue.base_address);
  queue.base_address = calloc(size, sizeof(gs_hsa_packet));
  queue.size = size;
  for (uint32_t i = 0; i < size; i++) slot_of(i)->header = GS_HSA_PACKET_TYPE_INVALID;
  read_index = device_write_index = device_doorbell_end = 0;
  queue_is_timed = false;
  *out = &queue;
  return 0;
}

// By the offsets in AMD's header. A copy engine's queue has no ring of packets.
static int create_queues(gs_hsa_handle agent, gs_hsa_queue_request *requests, uint32_t count) {
  static gs_hsa_queue copy_queue = {.doorbell_signal = DOORBELL + 8};
  for (char *request = (char *)requests; count--; request += 96) {
    uint32_t bytes;
    gs_hsa_queue *made = &copy_queue;
    memcpy(&bytes, request + 8, sizeof bytes);
    if (!request[4]) create_queue(agent, bytes / 64, 0, NULL, NULL, 0, 0, &made);
    memcpy(request + 32, &made, sizeof made);
  }
  return 0;
}

static int pointer_info(const void *address, gs_hsa_pointer_info *info, void *allocate,
                        uint32_t *count, void *agents) {
  info->owner = ring_is_on_device ? GPU : CPU;
  return 0;
}

static int time_queue(gs_hsa_queue *of, int enable) {
  assert(of == &queue);
  queue_is_timed = enable;
  return 0;
}

static uint64_t load_read_index(gs_hsa_queue *of) { return read_index; }

static uint64_t load_write_index(gs_hsa_queue *of) { return device_write_index; }

static void store_write_index(gs_hsa_queue *of, uint64_t index) { device_write_index = index; }

static uint64_t add_write_index(gs_hsa_queue *of, uint64_t count) {
  return atomic_fetch_add(&device_write_index, count);
}

static uint64_t cas_write_index(gs_hsa_queue *of, uint64_t expected, uint64_t index) {
  atomic_compare_exchange_strong(&device_write_index, &expected, index);
  return expected;
}

// A doorbell never takes the device backwards, and must not send it round its ring.
static void ring(uint64_t end) {
  assert(end <= read_index + queue.size);
  for (uint64_t old = device_doorbell_end; old < end;) {
    if (atomic_compare_exchange_weak(&device_doorbell_end, &old, end)) break;
  }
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

static void store(gs_hsa_signal signal, int64_t value) {
  if (signal == DOORBELL) {
    ring(value + 1);
  } else {
    STATE(signal)->value = value;
  }
}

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
    .hsa_amd_pointer_info = pointer_info,
    .hsa_amd_queue_create = create_queues,
    .hsa_amd_profiling_set_profiler_enabled = time_queue,
    .hsa_queue_load_read_index_scacquire = load_read_index,
    .hsa_queue_load_write_index_relaxed = load_write_index,
    .hsa_queue_store_write_index_relaxed = store_write_index,
    .hsa_queue_add_write_index_screlease = add_write_index,
    .hsa_queue_cas_write_index_relaxed = cas_write_index,
    .hsa_signal_store_screlease = store,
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
  return slot < 0 || slot >= GS_HSA_SLOTS(of->version) ? &nowhere : &of->slots[slot];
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
