// A native call in progress. It lies on the stack of its hook, which fills it in as trace.h says.
#ifndef GPUSPAN_RECORD_CALL_H
#define GPUSPAN_RECORD_CALL_H

#include "record/thread.h"

typedef struct gs_call {
  gs_record record;
  const char *message;  // optional description of a failure; read by gs_end

  bool completed;  // its command had ended when it returned, though it does not end its batch

  // The rest is the recorder's own.
  gs_thread *thread;
  gs_lane *lane;
  struct gs_call *outer;
  gs_entry *entry;
  gs_shared_origin shared;
  gs_counts before;
  uint16_t queue, command;
  bool took_lane, has_command, too_many, kernel_noted, must_time, inner_failed;
} gs_call;

// The batch of a call in progress. It is NULL without room, and for a call with an adopted origin.
gs_batch *gs_batch_of_call(const gs_call *call);

#endif
