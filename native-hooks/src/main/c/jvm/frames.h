// Names the frames of Java stacks, each once, however often its class is loaded. Their symbols
// follow those that Java gives out.
#ifndef GPUSPAN_JVM_FRAMES_H
#define GPUSPAN_JVM_FRAMES_H

#include <jvmti.h>
#include <stdbool.h>

#include "record/names.h"

typedef struct gs_frame {
  gs_name symbol;
  uint64_t method_hash, function_hash;  // of its name, without and with its class
  bool is_applications, is_bridge, has_gpu_name;
  bool forwards;  // it is part of a handle, a proxy or JNA, which hide the callee's name
  atomic_bool is_published;
  uint32_t length;
  char text[];  // as CallSite.fields has it
} gs_frame;

// `libraries` has a name from Libraries.java on each line, and is kept.
void gs_frames_start(jvmtiEnv *jvmti, const char *libraries);

// Takes a frame of a thread that is waiting for it, whose class therefore cannot be unloaded
// meanwhile. Returns NULL if the table is full. `env` is NULL where no JNI function may be called.
const gs_frame *gs_frame_at(jvmtiFrameInfo place, JNIEnv *env);

const gs_frame *gs_frame_of(gs_name symbol);

void gs_publish_frame(gs_name symbol);

#endif
