#include "backends/rocm/hsa/copies.h"

#include "backends/rocm/hsa/calls.h"
#include "backends/rocm/hsa/completion.h"
#include "calls/adoption.h"

gs_name gs_hsa_direction_named(int kind) {
  if (kind == 1) return GS_HOST_TO_DEVICE;
  if (kind == 2) return GS_DEVICE_TO_HOST;
  return kind == 3 ? GS_DEVICE_TO_DEVICE : 0;
}

static gs_record *enclosing_hip_copy(void) {
  gs_call *outer = gs_current_call();
  bool found = outer && outer->record.api == GS_HIP && outer->record.operation == GS_COPY;
  return found ? &outer->record : NULL;
}

static gs_hsa_work copy_between(gs_hsa_handle from_agent, gs_hsa_handle to_agent, size_t bytes) {
  const gs_hsa_agent *from = gs_hsa_agent_of(from_agent), *to = gs_hsa_agent_of(to_agent);
  gs_hsa_work work = {.operation = GS_COPY, .copy.bytes = bytes};
  if (!from || !to) return work;
  work.gpu = from->is_gpu ? from : to->is_gpu ? to : NULL;
  work.copy.direction = gs_hsa_direction_named(2 * from->is_gpu + to->is_gpu);
  // To have a kernel do an upload or a download, HIP names the GPU as both ends.
  const gs_record *outer = from == to && from->is_gpu ? enclosing_hip_copy() : NULL;
  if (outer) work.copy.direction = gs_name_in(outer, &GS_COPY_DIRECTION);
  return work;
}

typedef struct {
  gs_call call;
  gs_tally tally;
  bool is_timed;
} copy_call;

// The work is followed before it is submitted, because its signal may be gone right afterwards.
static void begin_copy(copy_call *own, gs_function function, gs_hsa_work work,
                       gs_hsa_signal signal) {
  gs_call *call = &own->call;
  bool serves_opencl = gs_hsa_serves_opencl();
  bool timed = signal && work.copy.bytes && gs_tracing(GS_DEVICE) && !serves_opencl;
  if (serves_opencl) gs_hsa_describe_command(gs_current_origin(GS_COPY), &work);
  gs_record *outer = enclosing_hip_copy();
  if (outer && !gs_name_in(outer, &GS_COPY_DIRECTION))
    gs_put(outer, &GS_COPY_DIRECTION, work.copy.direction);
  gs_begin_function(call, GS_API, function);
  gs_put(&call->record, &GS_COPY_BYTES, (int64_t)work.copy.bytes);
  gs_put(&call->record, &GS_COPY_DIRECTION, work.copy.direction);
  bool is_wanted = timed && gs_wants_device_times(call);
  if (timed && !is_wanted) gs_skip_device_work(call);
  own->is_timed = is_wanted && gs_expect_device_work(&work.origin);
  if (timed) work.origin.tally = gs_tally_of(call);
  gs_hsa_place_work(&work);
  own->tally = work.origin.tally;
  if (own->is_timed) {
    work.submitted = work.origin.start;
    gs_hsa_follow(GS_HSA_COPY_TRACK, &work, signal);
  } else {
    gs_hsa_give_back(signal);
  }
}

static int end_copy(copy_call *own, gs_hsa_signal signal, int status) {
  if (status) {
    gs_hsa_cancel(signal);
  } else {
    gs_count_command(own->tally, gs_get(&own->call.record, &GS_COPY_BYTES), own->is_timed);
  }
  return gs_hsa_end(&own->call, status);
}

int gs_traced_hsa_amd_memory_async_copy(void *to, gs_hsa_handle to_agent, void *from,
                                        gs_hsa_handle from_agent, size_t bytes, uint32_t count,
                                        void *dependencies, gs_hsa_signal signal) {
  copy_call call;
  begin_copy(&call, GS_FUNCTION(GS_HSA, "hsa_amd_memory_async_copy"),
             copy_between(from_agent, to_agent, bytes), signal);
  return end_copy(&call, signal,
                  gs_rocr.hsa_amd_memory_async_copy(to, to_agent, from, from_agent, bytes, count,
                                                    dependencies, signal));
}

int gs_traced_hsa_amd_memory_async_copy_on_engine(void *to, gs_hsa_handle to_agent, void *from,
                                                  gs_hsa_handle from_agent, size_t bytes,
                                                  uint32_t count, void *dependencies,
                                                  gs_hsa_signal signal, int engine, bool force) {
  copy_call call;
  begin_copy(&call, GS_FUNCTION(GS_HSA, "hsa_amd_memory_async_copy_on_engine"),
             copy_between(from_agent, to_agent, bytes), signal);
  return end_copy(
      &call, signal,
      gs_rocr.hsa_amd_memory_async_copy_on_engine(to, to_agent, from, from_agent, bytes, count,
                                                  dependencies, signal, engine, force));
}

int gs_traced_hsa_amd_memory_async_copy_rect(void *to, void *to_offset, void *from,
                                             void *from_offset, const uint32_t *range,
                                             gs_hsa_handle agent, int direction, uint32_t count,
                                             void *dependencies, gs_hsa_signal signal) {
  gs_hsa_work work = {
      .operation = GS_COPY,
      .gpu = gs_hsa_agent_of(agent),
      .copy = {range ? (uint64_t)range[0] * range[1] * range[2] : 0,
               gs_hsa_direction_named(direction)},
  };
  copy_call call;
  begin_copy(&call, GS_FUNCTION(GS_HSA, "hsa_amd_memory_async_copy_rect"), work, signal);
  return end_copy(
      &call, signal,
      gs_rocr.hsa_amd_memory_async_copy_rect(to, to_offset, from, from_offset, range, agent,
                                             direction, count, dependencies, signal));
}

// HIP turns timing off after each copy that it has timed for itself.
int gs_traced_hsa_amd_profiling_async_copy_enable(bool enable) {
  return gs_rocr.hsa_amd_profiling_async_copy_enable(enable || gs_tracing(GS_DEVICE));
}
