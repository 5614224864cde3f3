// Explains the failures whose cause lies elsewhere than in the call that returns them: who holds
// the memory that an allocation lacked, and which commands an asynchronous error may stem from.
#ifndef GPUSPAN_CALLS_BLAME_H
#define GPUSPAN_CALLS_BLAME_H

#include "threads/lane.h"

// Writes a failed call's message: its description, which may be NULL, and then any explanation as
// NUL, an attribute's name, NUL and its value. Sets message_bytes. `on_a_queue` says that the call
// named a queue which exists.
void gs_explain_failure(gs_lane *lane, gs_record *call, const char *description, bool on_a_queue,
                        char message[GS_MAX_MESSAGE_BYTES]);

// Says which thread has been in a call for `age` nanoseconds, and what its api has outstanding.
void gs_describe_stall(const gs_entry *call, uint64_t age, char *text, size_t size);

#endif
