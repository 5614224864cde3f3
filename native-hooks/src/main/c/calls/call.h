// A native call in progress. It lies on the stack of its hook, which fills it in as trace.h says.
#ifndef GPUSPAN_CALLS_CALL_H
#define GPUSPAN_CALLS_CALL_H

#include "threads/thread.h"

typedef struct gs_call {
  gs_record record;
  const char *message;  // optional description of a failure; read by gs_end

  bool completed;  // its command had ended when it returned, though it does not end its batch
  bool has_event;  // by which the application can ask about that command

  // The rest is the core's own.
  gs_thread *thread;
  gs_lane *lane;
  struct gs_call *outer;
  gs_entry *entry;
  gs_shared_origin shared;
  gs_counts before;
  gs_name kernel;
  gs_tally tally;
  gs_lot lot;
  uint16_t queue, command;
  bool took_lane, has_command, is_followed, too_many, kernel_noted, must_time, inner_failed;
} gs_call;

// The batch of a call in progress. It is NULL without room, and for a call with an adopted origin.
gs_batch *gs_batch_of_call(const gs_call *call);

// The innermost api call in progress on this thread, or NULL. An inner hook may add fields to it,
// as when only the dispatch packet reveals a launch's kernel name.
gs_call *gs_current_call(void);

// Whether any call, Java or native, is in progress on this thread.
bool gs_inside_call(void);

// The name to show for a kernel launched now, such as the Java class inside Aparapi; or 0.
gs_name gs_java_kernel_name(void);

// The first api call from this one outwards, or NULL.
gs_call *gs_innermost_api_call(gs_call *call);

#endif
