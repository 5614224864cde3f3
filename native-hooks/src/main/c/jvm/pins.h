// While native code pins an array, most collectors cannot run, and a collection that falls due
// stops the JVM until the call returns. So the agent's threads then allocate only what eden has
// room for. To leave them enough to report a hang, a collection that is nearly due runs before the
// pin.
#ifndef GPUSPAN_JVM_PINS_H
#define GPUSPAN_JVM_PINS_H

#include <jni.h>

// Starts to count pins. Call it before the application runs, so that none is missed.
void gs_count_pins(JNIEnv *env);

// Starts to keep room, once the agent has a use for it.
void gs_keep_room(void);

#endif
