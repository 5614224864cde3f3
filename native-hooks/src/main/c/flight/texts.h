// The texts that the flight recorder's items name, so that it can be read without its process.
#ifndef GPUSPAN_FLIGHT_TEXTS_H
#define GPUSPAN_FLIGHT_TEXTS_H

#include <stdatomic.h>

#include "flight/file.h"

// The symbols after those of Java are the frames of stacks.
enum { GS_MAX_TEXT_BYTES = 2048, GS_JAVA_SYMBOLS = 1 << 16, GS_SYMBOLS = 3 << 15 };

// Whether even a symbol or an essential text has been left out.
extern atomic_bool gs_texts_ran_out;

// An id with its top bit set is a symbol of the Java side. When room gets short, only those and
// what `is_essential` are still added.
void gs_flight_add_text(uint32_t id, const char *text, size_t length, bool is_essential);

// Copies a symbol's first field, such as "Scorer.java:41" for a line. It is empty if unknown.
void gs_flight_symbol(uint32_t symbol, char *text, size_t size);

// A line has one symbol as a constant of its class, and another as a frame.
bool gs_flight_same_line(uint32_t one, uint32_t other);

// A name lasts until GS_THREAD_NAMES later handles have been given out.
void gs_flight_name_thread(uint32_t handle, const char *name, size_t length);

// Its length is 0 if it is not known.
gs_thread_name gs_flight_thread_name(uint32_t handle);

// gs_flight_store, for when other threads may be adding texts and names.
const char *gs_flight_store_with_texts(const char *path);

#endif
