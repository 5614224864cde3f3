// Takes the current thread's Java stack through JVMTI, which runs no Java code and uses no heap. So
// it is safe where the application has pinned an array. See walker.h for where it would not be.
#ifndef GPUSPAN_JVM_WALK_H
#define GPUSPAN_JVM_WALK_H

#include <jni.h>
#include <stdbool.h>

// Fills in gs_jvm, or returns false. See gs_frames_start for `libraries`.
bool gs_start_walks(JNIEnv *env, jobject current_thread, const char *libraries, int java_version);

// Returns -1 for a thread that has never been walked from a hook.
jlong gs_os_thread_of(jobject thread);

#endif
