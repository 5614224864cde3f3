#include "backends/rocm/hsa/tool.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "backends/rocm/hsa/calls.h"
#include "backends/rocm/hsa/completion.h"
#include "backends/rocm/hsa/profilers.h"
#include "backends/rocm/hsa/queues.h"
#include "calls/gpu_use.h"
#include "interpose/detours.h"
#include "record/settings.h"

typedef struct {
  int table, slot;
  void **real;
  void *replacement;
} function;

#define ROW(table, slot, name, replacement) \
  {GS_HSA_##table, slot, (void **)&gs_rocr.name, replacement},
#define HSA_USED(table, slot, result, name, ...) ROW(table, slot, name, NULL)
#define HSA_REPLACED(table, slot, result, name, ...) ROW(table, slot, name, gs_traced_##name)
#define HSA_TRACED(table, slot, name, ...) ROW(table, slot, name, gs_traced_##name)
static const function FUNCTIONS[] = {
#include "backends/rocm/hsa/functions.def"
};
static const function *const END = FUNCTIONS + sizeof FUNCTIONS / sizeof *FUNCTIONS;

static atomic_bool offered, attached;

void gs_hsa_step_aside(const char *reason) {
  gs_has_unwatched_runtime = true;
  GS_NOTICE_ONCE("no HSA or device spans from ROCm: %s", reason);
}

static void give_way_to(const char *profiler) {
  char reason[512];
  snprintf(reason, sizeof reason, "another profiler is attached (%s)", profiler);
  gs_hsa_step_aside(reason);
}

void gs_hsa_expect_tables(void) {
  if (offered) return;
  const char *profiler = gs_hsa_exclusive_profiler();
  if (profiler) {
    give_way_to(profiler);
  } else {
    gs_hsa_step_aside("it loaded no tools, as when it started before gpuspan saw it");
  }
}

bool gs_hsa_is_attached(void) { return attached; }

static bool is_known(gs_hsa_version version, uint32_t newest_major, int least_slots) {
  return version.major_id >= 1 && version.major_id <= newest_major &&
         GS_HSA_SLOTS(version) >= least_slots;
}

// From ROCm 5.0 to 7.x. AMD changes a major version whenever it does more than append to a table;
// GS_HSA_SLOT knows the one exception.
static bool has_known_layout(const gs_hsa_tables *tables) {
  return is_known(tables->version, 3, 2) && is_known(tables->core_->version, 2, 125) &&
         is_known(tables->amd_ext_->version, 2, 48);
}

static void **slot_of(gs_hsa_tables *tables, const function *f) {
  gs_hsa_table *table = f->table == GS_HSA_CORE ? tables->core_ : tables->amd_ext_;
  int slot = GS_HSA_SLOT(f->table, f->slot, table->version);
  return slot < 0 || slot >= GS_HSA_SLOTS(table->version) ? NULL : &table->slots[slot];
}

// The library of a tool that came earlier and replaced functions, or NULL.
static const char *earlier_tool(gs_hsa_tables *tables) {
  Dl_info runtime, owner;
  if (!dladdr(tables->core_->slots[0], &runtime)) return "an unknown library";
  for (const function *f = FUNCTIONS; f < END; f++) {
    void **slot = slot_of(tables, f);
    if (!slot) continue;
    if (!dladdr(*slot, &owner)) return "an unknown library";
    if (owner.dli_fbase != runtime.dli_fbase) return owner.dli_fname;
  }
  return NULL;
}

static bool can_attach(gs_hsa_tables *tables) {
  if (!has_known_layout(tables)) {
    char reason[128];
    snprintf(reason, sizeof reason, "this release's tables (version %u) have not been verified",
             tables->version.major_id);
    gs_hsa_step_aside(reason);
    return false;
  }
  const char *profiler = gs_hsa_waiting_profiler();
  if (!profiler) profiler = earlier_tool(tables);
  if (profiler) give_way_to(profiler);
  return !profiler;
}

// It never returns false, for which ROCr would report a failed tool.
bool OnLoad(gs_hsa_tables *tables, uint64_t runtime_version, uint64_t failed_count,
            const char *const *failed_tools) {
  (void)runtime_version, (void)failed_count, (void)failed_tools;
  offered = true;
  if (gs_forked || !can_attach(tables)) return true;

  for (const function *f = FUNCTIONS; f < END; f++) {
    void **slot = slot_of(tables, f);
    if (!slot) continue;
    *f->real = *slot;
    if (f->replacement) *slot = gs_detour(f->replacement, f->real);
  }
  gs_hsa_find_agents();
  gs_hsa_start_following();
  if (gs_tracing(GS_DEVICE)) gs_rocr.hsa_amd_profiling_async_copy_enable(true);
  attached = true;
  return true;
}

// ROCr restores its tables itself.
void OnUnload(void) {
  if (gs_forked) return;
  gs_hsa_forget_queues();
  for (int track = 0; track < GS_HSA_TRACKS; track++) gs_hsa_end_track(track);
  gs_hsa_collect(true);
  gs_hsa_forget_kernels();
  attached = false;
}
