// How much the JVM can allocate before its next collection is due. It reads the counters that jstat
// shows, so it needs neither JMX nor the heap.
#ifndef GPUSPAN_JVM_EDEN_H
#define GPUSPAN_JVM_EDEN_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  int64_t room, room_when_empty;  // in bytes
  bool is_heap_short;
} gs_eden;

// Returns false unless the collector has an eden, counts it, and must wait for a pinned array.
bool gs_find_eden(JavaVM *vm, int java_version);

// Only after that, and on a thread that may call JNI.
gs_eden gs_read_eden(void);

#endif
