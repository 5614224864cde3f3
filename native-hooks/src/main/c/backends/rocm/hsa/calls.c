#include "backends/rocm/hsa/calls.h"

#include <stdio.h>

#include "backends/driver/threads.h"

gs_hsa_functions gs_rocr;

static gs_name status_name(int status) {
#define NAME_OF(name, value) \
  if (status == value) return GS_NAME("HSA_STATUS_" #name);
  GS_HSA_STATUSES(NAME_OF)
  char text[32];
  snprintf(text, sizeof text, "HSA_STATUS_%#x", status);
  return gs_intern(text);
}

int gs_hsa_end(gs_call *call, int status) {
  if (status && status != GS_HSA_CU_MASK_REDUCED) call->record.error = status_name(status);
  gs_end(call);
  return status;
}

bool gs_hsa_serves_opencl(void) {
  const gs_call *outer = gs_current_call();
  return outer ? outer->record.api == GS_OPENCL : gs_this_thread_owner() == GS_OPENCL_THREAD;
}
