// A Java call that mirrors one GPU function need not cross JNI. It leaves a note in its thread's
// memory, and the function's hook begins the Java call together with its own. If nobody wants the
// spans, the hook ends both. If no hook records anything, as for most chatty calls, the note is all
// that the call costs. CallNote.java is the other side.
#ifndef GPUSPAN_THREADS_NOTE_H
#define GPUSPAN_THREADS_NOTE_H

#include <stdint.h>

// A Java call, packed as Recorder.enter says.
typedef struct {
  uint64_t names, shape, thread, handles, trace_high, trace_low, span;
} gs_packed_call;

typedef struct {
  gs_packed_call call;   // `names` is 0 unless it waits for a hook
  struct gs_lane *lane;  // in which a hook has begun it, until the hook ends it or Java takes over

  // Of the thread's latest Java call.
  uint64_t left_unkept_batch;  // it is open, so the next call will not be wanted either
  uint64_t was_one_call;       // of the runtime's
} gs_note;

_Static_assert(sizeof(gs_note) == 80, "as CallNote.java has it");

#endif
