#include "calls/call.h"

#include "record/fields.h"

// Whether the calls in progress may be the download of what was just waited for.
__attribute__((noinline)) static bool may_download(const gs_call *call) {
  const gs_lane *lane = call->lane;
  if (lane->java_depth && lane->frames[0].operation == GS_LAUNCH) return false;
  const gs_call *copy = NULL;
  for (; call; call = call->outer) {
    if (call->record.operation == GS_COPY) copy = call;
  }
  if (!copy) return lane->java_depth && lane->frames[0].operation == GS_COPY;
  gs_name direction = gs_name_in(&copy->record, &GS_COPY_DIRECTION);
  return !(copy->record.flags & GS_NO_DOWNLOAD) && (!direction || direction == GS_DEVICE_TO_HOST);
}

gs_batch *gs_batch_of_call(const gs_call *call) {
  gs_lane *lane = call->lane;
  if (!lane || lane->adopted) return NULL;
  if (!lane->has_batch) gs_lane_choose_batch(lane, lane->awaits_download && may_download(call));
  return gs_lane_batch(lane);
}

gs_call *gs_innermost_api_call(gs_call *call) {
  while (call && call->record.layer != GS_API) call = call->outer;
  return call;
}

gs_call *gs_current_call(void) { return gs_innermost_api_call(gs_this_thread.call); }

bool gs_inside_call(void) { return gs_this_thread.call || gs_this_thread.lane; }

gs_name gs_java_kernel_name(void) {
  const gs_lane *lane = gs_this_thread.lane;
  return lane && lane->java_depth ? lane->frames[lane->java_depth - 1].kernel : 0;
}
