#include "backends/cuda/handles.h"

#include "backends/cuda/devices.h"
#include "backends/streams.h"

// Flattened, since a copy of `place` would wait for the stores that have just made it.
__attribute__((flatten)) static uint16_t queue_of(const gs_cuda_function *function,
                                                  const cupti_call *data, gs_cuda_handles handles) {
  const void *implied = function->traits & GS_CUDA_ON_NULL_STREAM ? NULL : GS_UNKNOWN_STREAM;
  gs_stream_place place = {GS_CUDA, data->context, gs_cuda_device_of(data),
                           function->traits & GS_CUDA_PER_THREAD};
  return gs_stream_queue(place, handles.has_stream ? handles.stream : implied);
}

void gs_cuda_before_call(const gs_cuda_function *function, const cupti_call *data, gs_call *span,
                         bool is_no_work) {
  gs_cuda_handles handles = gs_cuda_read_handles(function->handles, data->functionParams, false);
  if (handles.destroyed) {
    gs_stream_destroyed(handles.destroyed);
    gs_release_object(handles.destroyed);
  } else if (span && function->traits & GS_CUDA_ENQUEUES && !is_no_work) {
    gs_enqueues(span, queue_of(function, data, handles));
  } else if (span && function->operation == GS_SYNC) {
    gs_awaits(span,
              handles.has_stream ? queue_of(function, data, handles)
              : handles.event    ? gs_position_of(handles.event).queue
                                 : 0,
              gs_cuda_device_of(data));
  }
}

void gs_cuda_after_call(const gs_cuda_function *function, const cupti_call *data, uint64_t start,
                        uint32_t result) {
  if (function->traits & GS_CUDA_ENQUEUES || (result && result != GS_CUDA_ERROR_NOT_READY)) return;
  gs_cuda_handles handles = gs_cuda_read_handles(function->handles, data->functionParams, !result);
  if (handles.made) {
    if (handles.type == GS_STREAM) gs_stream_made(handles.made, handles.flags);
    uint16_t owner = gs_count_object(GS_CUDA, handles.type, function->name, 0, 0);
    bool outlives = function->traits & GS_CUDA_OUTLIVES_CONTEXT;
    gs_file_object(handles.made,
                   (gs_object){.scope = outlives ? NULL : data->context, .owner = owner});
  } else if (handles.event && handles.has_stream) {
    gs_event_recorded(handles.event, queue_of(function, data, handles), start);
  } else if (handles.event) {
    gs_event_answered(handles.event, !result);
  } else if (handles.has_stream) {
    gs_stream_answered(queue_of(function, data, handles), start, !result);
  } else if (function->traits & GS_CUDA_WAITS_FOR_CONTEXT && !result) {
    gs_scope_waited(GS_CUDA, handles.context ? handles.context : data->context, start, gs_now());
  }
}

_Static_assert(GS_CUDA_ERROR_NOT_READY == GS_cudaErrorNotReady, "one answer in both domains");
