#include "lifecycle/collect.h"

#include "backends/polling.h"
#include "interpose/interpose.h"
#include "record/fields.h"
#include "record/loss.h"
#include "record/ring.h"
#include "record/switches.h"
#include "record/trace.h"

#define GS_BACKEND(name) extern const gs_backend name;
#include "backends/backends.def"
#undef GS_BACKEND

#define GS_BACKEND(name) &name,
static const gs_backend *const all_backends[] = {
#include "backends/backends.def"
    NULL};

static const gs_backend *const *backends = all_backends;

bool gs_start(unsigned layers, size_t ring_bytes, const char *options) {
  if (!gs_switches_start(options) || !gs_rings_create(ring_bytes) || !gs_threads_start())
    return false;
  if (!(layers & (1 << GS_API | 1 << GS_DEVICE | 1 << GS_DRIVER))) {
    while (*backends) backends++;
  }
  atomic_store(&gs_layers, layers);
  gs_interpose_start(backends);
  return true;
}

void gpuspan_poll(int last) { gs_poll_backends(backends, last); }

int gpuspan_drain(uint64_t *out, int capacity_words, uint64_t until) {
  return (int)gs_rings_drain(out, capacity_words, until);
}

int gpuspan_busy(uint64_t lane) { return gs_rings_busy(lane); }

void gpuspan_stop(void) { atomic_store(&gs_layers, 0); }

const char *gpuspan_name(uint32_t id) { return gs_name_text(id); }

const char *gpuspan_field_attribute(int key) {
  const gs_field *field = gs_field_of(key);
  return field ? field->attribute : "";
}

int gpuspan_field_type(int key) {
  const gs_field *field = gs_field_of(key);
  return field ? field->type : GS_INTEGER;
}

const char *gpuspan_loss_label(int reason) { return gs_loss_label(reason); }

uint64_t gpuspan_loss_total(int reason) { return gs_loss_total(reason); }
