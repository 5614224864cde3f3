#include "device/work.h"

#include "calls/adoption.h"
#include "calls/tally.h"

void gs_device_record(gs_record *record, const gs_origin *origin, gs_api api,
                      gs_operation operation, gs_name name) {
  gs_start_record(record, GS_DEVICE, api, operation, name);
  record->parent = origin->id;
}

gs_name gs_copy_name(gs_name direction) {
  if (direction == GS_HOST_TO_DEVICE) return GS_NAME("copy host→device");
  if (direction == GS_DEVICE_TO_HOST) return GS_NAME("copy device→host");
  if (direction == GS_DEVICE_TO_DEVICE) return GS_NAME("copy device→device");
  return GS_NAME("copy");
}

void gs_write(const gs_origin *origin, gs_record *record) {
  if (origin->shared) gs_put_command_fields(origin->shared, record);
  gs_time_command(origin->tally, record);
  if (!record->error) {
    gs_count_work(record, origin->party);
  } else {
    gs_tally_failure(origin->tally, record);
    if (!gs_origin_has_failure(origin->shared)) gs_count_error(record->api, record->error);
  }
  // A call that found no room has been counted as lost, and so is its work.
  if (!origin->batch && origin->start && gs_recording) gs_count_loss(GS_LOSS_NO_PARENT, 1);
  if (record->flags & GS_MORE_FOLLOWS) gs_command_expect(origin->position);
  gs_command_settle(origin->position, record->error ? GS_PIECE_FAILED : GS_PIECE_DONE, record->end);
  gs_span_place place = gs_batch_add_device_work(origin, record);
  if (record->end - record->start >= GS_LONG_WORK_NS) gs_note_long_work(record, &place);
  if (!(record->flags & GS_MORE_FOLLOWS)) gs_drop_origin(origin->shared);
}

void gs_still_running(const gs_origin *origin) { gs_position_pending(origin->position, gs_now()); }

static void settle(const gs_origin *origin, gs_piece_outcome outcome) {
  gs_miss_command(origin->tally);
  gs_command_settle(origin->position, outcome, gs_now());
  gs_batch_add_device_work(origin, NULL);
  gs_drop_origin(origin->shared);
}

void gs_settle(const gs_origin *origin) { settle(origin, GS_PIECE_UNKNOWN); }

void gs_lose_times(const gs_origin *origin, bool has_finished) {
  gs_count_loss(GS_LOSS_NO_DEVICE_TIME, 1);
  settle(origin, has_finished ? GS_PIECE_DONE : GS_PIECE_UNKNOWN);
}
