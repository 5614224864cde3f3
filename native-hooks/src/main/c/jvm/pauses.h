// The garbage collector's latest stop-the-world pauses. JVMTI reports them as they happen, so they
// are on the records' clock; the management beans give only whole milliseconds.
#ifndef GPUSPAN_JVM_PAUSES_H
#define GPUSPAN_JVM_PAUSES_H

#include <jni.h>
#include <stdint.h>

enum { GS_MAX_PAUSES = 256 };

typedef struct {
  uint64_t start, end;
} gs_pause;

void gs_watch_pauses(JNIEnv *env);

// Fills `found` with those that overlap a time, the latest first, and returns how many.
size_t gs_pauses_within(uint64_t start, uint64_t end, gs_pause found[GS_MAX_PAUSES]);

#endif
