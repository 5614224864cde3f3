// A thread that walks another's stack, for a hook that must not enter the JVM itself. The hook
// stays in native code, where no collection waits for it, and gives up if the answer is late.
#ifndef GPUSPAN_JVM_WALKER_H
#define GPUSPAN_JVM_WALKER_H

#include <jni.h>

#include "threads/stacks.h"

typedef struct gs_walk {
  // Runs on the walker's thread, with that thread's JNIEnv, and fills in `count` and `frames`.
  void (*run)(struct gs_walk *walk, JNIEnv *own);
  JNIEnv *asker;
  uint32_t os_thread;
  unsigned most, count;
  gs_name frames[GS_MAX_FRAMES];
} gs_walk;

// Starts the walker at the first call. Leaves `walk` as it is if no answer comes in time.
void gs_ask_walker(JavaVM *vm, gs_walk *walk);

// At exit, the JVM would wait 300 ms for a thread of its own that is in native code.
void gs_dismiss_walker(void);

#endif
