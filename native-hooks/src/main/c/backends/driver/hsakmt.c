// The hsaKmt* calls between ROCr and the driver. They can be seen only where libhsakmt is a shared
// library, which is up to ROCm 6.2.
#include <stdio.h>

#include "backends/driver/hsakmt_abi.h"
#include "backends/driver/ioctl.h"
#include "backends/functions.h"
#include "interpose/backend.h"

static gs_name status_name(int status) {
#define NAME_OF(name, value) \
  if (status == value) return GS_NAME("HSAKMT_STATUS_" #name);
  GS_HSAKMT_STATUSES(NAME_OF)
  char text[32];
  snprintf(text, sizeof text, "HSAKMT_STATUS_%d", status);
  return gs_intern(text);
}

static bool is_traced(unsigned traits) {
  return gs_tracing(GS_DRIVER) && !gs_count_as_background(traits);
}

static void end(gs_call *call, gs_function function, unsigned traits, uint64_t bytes, int status) {
  if (bytes) gs_put(&call->record, &GS_MEMORY_BYTES, (int64_t)bytes);
  if (function.traits & GS_FN_PINS && !status) gs_put(&call->record, &GS_MEMORY_PINNED, true);
  if (status && status != GS_HSAKMT_WAIT_TIMEOUT && !(traits & GS_PROBES)) {
    call->record.error = status_name(status);
  }
  gs_end(call);
}

#define HSAKMT(name, traits, bytes, parameters, arguments) \
  static int(*real_##name) parameters;                     \
  static int traced_##name parameters {                    \
    if (!is_traced(traits)) return real_##name arguments;  \
    gs_call call;                                          \
    gs_function function = GS_FUNCTION(GS_KFD, #name);     \
    gs_begin_function(&call, GS_DRIVER, function);         \
    int status = real_##name arguments;                    \
    end(&call, function, traits, bytes, status);           \
    return status;                                         \
  }
#include "backends/driver/hsakmt.def"
#undef HSAKMT

#define HSAKMT(name, ...) {#name, traced_##name, (void **)&real_##name},
static const gs_hook HOOKS[] = {
#include "backends/driver/hsakmt.def"
};

const gs_provider gs_hsakmt_provider = {
    .marker = "hsaKmtOpenKFD",
    .hooks = HOOKS,
    .hook_count = sizeof HOOKS / sizeof *HOOKS,
};
