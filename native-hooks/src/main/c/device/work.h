// How a back end reports the device work that a call has promised; see calls/trace.h.
#ifndef GPUSPAN_DEVICE_WORK_H
#define GPUSPAN_DEVICE_WORK_H

#include "calls/trace.h"

// Starts a device record. The caller sets start, end and fields, then calls gs_write. A launch is
// named after its kernel, and a copy by gs_copy_name.
void gs_device_record(gs_record *record, const gs_origin *origin, gs_api api,
                      gs_operation operation, gs_name name);

// "copy host→device" and so on for a direction, or "copy" for 0.
gs_name gs_copy_name(gs_name direction);

// Counts a device record and adds it to its batch, from any thread, before or after its call ends.
void gs_write(const gs_origin *origin, gs_record *record);

// Says that promised work has just been seen not to have finished.
void gs_still_running(const gs_origin *origin);

// Withdraws a promise of device work, so that its batch stops waiting. If a span is lost by this,
// also call gs_count_loss.
void gs_settle(const gs_origin *origin);

// Does both for work without usable times. If it `has_finished`, its queue has moved all the same.
void gs_lose_times(const gs_origin *origin, bool has_finished);

#endif
