#include "backends/opencl/svm.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "backends/opencl/devices.h"
#include "backends/opencl/events.h"

typedef struct {
  uintptr_t start;
  size_t bytes;
} range;

// One range for each live allocation. The lock is never held across a call to the runtime.
static void *ranges;
static pthread_rwlock_t ranges_lock = PTHREAD_RWLOCK_INITIALIZER;

// Ranges that overlap are equal, so a search for one byte finds the allocation that holds it.
static int compare(const void *left, const void *right) {
  const range *a = left, *b = right;
  if (a->start < b->start) return b->start - a->start < a->bytes ? 0 : -1;
  return a->start - b->start < b->bytes ? 0 : 1;
}

size_t gs_cl_svm_size(const void *address) {
  pthread_rwlock_rdlock(&ranges_lock);
  range **found = tfind(&(range){(uintptr_t)address, 1}, &ranges, compare);
  size_t bytes = found ? (*found)->bytes : 0;
  pthread_rwlock_unlock(&ranges_lock);
  return bytes;
}

gs_name gs_cl_svm_direction(const void *from, const void *to) {
  bool to_device = gs_cl_svm_size(to);
  if (gs_cl_svm_size(from)) return to_device ? GS_DEVICE_TO_DEVICE : GS_DEVICE_TO_HOST;
  return to_device ? GS_HOST_TO_DEVICE : 0;
}

static void list(const void *address, size_t bytes) {
  range *added = malloc(sizeof *added);
  if (!added) return;
  *added = (range){(uintptr_t)address, bytes};
  pthread_rwlock_wrlock(&ranges_lock);
  range **found = tsearch(added, &ranges, compare);
  bool listed = found && *found == added;
  pthread_rwlock_unlock(&ranges_lock);
  if (!listed) free(added);
}

void gs_cl_svm_allocated(const gs_call *call, const void *address, size_t bytes, uint16_t device) {
  list(address, bytes);
  uint16_t owner = gs_count_object(GS_OPENCL, GS_MEMORY, call->record.name, device, bytes);
  gs_file_object(address, (gs_object){.bytes = bytes, .owner = owner});
}

gs_cl_svm_block gs_cl_svm_take(const void *address) {
  pthread_rwlock_wrlock(&ranges_lock);
  range **found = tfind(&(range){(uintptr_t)address, 1}, &ranges, compare);
  range *removed = found && (*found)->start == (uintptr_t)address ? *found : NULL;
  if (removed) tdelete(removed, &ranges, compare);
  pthread_rwlock_unlock(&ranges_lock);
  gs_cl_svm_block taken = {gs_take_object(address), removed ? removed->bytes : 0};
  free(removed);
  return taken;
}

size_t gs_cl_svm_freed(const void *address, gs_cl_svm_block taken, bool succeeded) {
  if (succeeded) {
    gs_object_gone(taken.object);
    return taken.object.bytes;
  }
  if (taken.listed_bytes) list(address, taken.listed_bytes);
  if (taken.object.bytes) gs_file_object(address, taken.object);
  return 0;
}

void *gs_clSVMAlloc(cl_context context, cl_bitfield flags, size_t bytes, cl_uint alignment) {
  GS_CL_BEGIN(call);
  void *address = gs_cl.clSVMAlloc(context, flags, bytes, alignment);
  if (bytes <= GS_MAX_VALUE) gs_put(&call.record, &GS_MEMORY_BYTES, bytes);
  if (!address) {
    call.record.error = GS_NAME("_OTHER");  // OpenTelemetry's word for a failure without a code
    call.message = "clSVMAlloc returned NULL";
  } else {
    gs_cl_svm_allocated(&call, address, bytes, gs_cl_device_number(context));
  }
  gs_end(&call);
  return address;
}

void gs_clSVMFree(cl_context context, void *address) {
  GS_CL_BEGIN(call);
  gs_end_free(&call.record, address, gs_cl_svm_take(address).object, true);
  gs_cl.clSVMFree(context, address);
  gs_end(&call);
}

cl_int gs_clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void **addresses,
                           gs_cl_svm_callback *callback, void *data, GS_CL_WAITS) {
  GS_CL_BEGIN(call);
  if (gs_any_holds()) gs_cl_note_holds(&call, GS_CL_COMMAND, queue, false, wait_count, waits);
  // With a callback, the application does the freeing, through clSVMFree.
  gs_cl_svm_block *freed = addresses && !callback ? calloc(count, sizeof *freed) : NULL;
  for (cl_uint i = 0; freed && i < count; i++) freed[i] = gs_cl_svm_take(addresses[i]);
  cl_int result = gs_cl.clEnqueueSVMFree(queue, count, addresses, callback, data, GS_CL_WAITS_ARGS);
  size_t total = 0;
  for (cl_uint i = 0; freed && i < count; i++) {
    total += gs_cl_svm_freed(addresses[i], freed[i], !result);
  }
  free(freed);
  if (total) gs_put(&call.record, &GS_MEMORY_BYTES, total);
  return gs_cl_end_marker(&call, result, queue, event);
}
