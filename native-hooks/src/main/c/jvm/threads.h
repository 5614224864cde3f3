// What HotSpot publishes about a thread for its debuggers, and which Java thread is running.
#ifndef GPUSPAN_JVM_THREADS_H
#define GPUSPAN_JVM_THREADS_H

#include <jvmti.h>
#include <stdatomic.h>
#include <stdbool.h>

// Takes the current thread. On any other JVM, gs_is_in_native is always false.
void gs_learn_threads(jvmtiEnv *jvmti, JNIEnv *env, jobject thread);

// Whether the thread is in native code in the JVM's eyes too. Only then can its stack be walked.
bool gs_is_in_native(JNIEnv *env);

// Returns a local reference to the thread that has `other`, or to the virtual one that it carries;
// or NULL. It is for one thread alone, which has `env`.
jthread gs_thread_running_on(JNIEnv *other, JNIEnv *env);

// See Core.expectCriticalDowncalls.
extern atomic_bool gs_has_critical_downcalls;

#endif
