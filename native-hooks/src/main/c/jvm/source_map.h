// Reads the classes' SourceDebugExtension (JSR 45), in which Kotlin says where inlined code is
// written. A JVM shows it only to an agent that was there before it started, so SourceMap.java
// sends it here. That class does the same for the lines that are constants.
#ifndef GPUSPAN_JVM_SOURCE_MAP_H
#define GPUSPAN_JVM_SOURCE_MAP_H

#include <stdatomic.h>
#include <stddef.h>

// How often a class's map has been replaced by a different one.
extern atomic_uint gs_source_map_changes;

// Keeps a copy in place of the last. `type` is a signature, such as "Lcom/acme/Scorer;".
void gs_set_source_map(const char *type, const char *map);

// Returns the line's number where it is written. If the map has it, it also fills in `file`.
int gs_map_to_source(const char *type, int line, char *file, size_t size);

#endif
