// The tables in which HotSpot describes its own memory to debuggers.
#ifndef GPUSPAN_JVM_HOTSPOT_H
#define GPUSPAN_JVM_HOTSPOT_H

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Finds the JVM's library. The rest need it, and give 0 for what the JVM does not have.
bool gs_open_hotspot(JavaVM *vm);

void *gs_hotspot_symbol(const char *name);
ptrdiff_t gs_hotspot_offset(const char *type, const char *field);
uintptr_t gs_hotspot_static(const char *type, const char *field);
int32_t gs_hotspot_constant(const char *name);

#endif
