#include "jvm/frames.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "flight/texts.h"
#include "jvm/source_map.h"
#include "record/loss.h"
#include "tables/hash.h"

enum { MAX_FRAMES = GS_SYMBOLS - GS_JAVA_SYMBOLS, SLOTS = 2 * MAX_FRAMES, MAX_PART = 400 };

static jvmtiEnv *jvmti;
static const char *libraries;

static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
static gs_frame *_Atomic numbered[MAX_FRAMES], *by_text[SLOTS];
static _Atomic uint32_t count;

// The places in the code that were named last: 48 bits of a hash, then a frame's number plus 1.
// The hash of an application's place covers its method's lines.
enum { SETS = 1 << 13, WAYS = 4 };
static _Atomic uint64_t places[SETS][WAYS];

void gs_frames_start(jvmtiEnv *environment, const char *names) {
  jvmti = environment;
  libraries = names;
}

// A lambda's body, "Class.lambda$method$0", is matched as "Class.method$0".
static bool is_in_library(const char *type, const char *method) {
  char function[2 * MAX_PART + 2];
  if (!strncmp(method, "lambda$", 7)) method += 7;
  snprintf(function, sizeof function, "%.*s.%.*s", MAX_PART, type, MAX_PART, method);
  for (const char *name = libraries, *end; (end = strchr(name, '\n')); name = end + 1) {
    if (!strncmp(function, name, end - name) && strchr(".$", function[end - name])) return true;
  }
  return false;
}

static bool is_gpu_function(const char *method) {
  static const char *const prefixes[] = {"cl", "hip", "cu", "cuda", "cuvs"};
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
    size_t length = strlen(prefixes[i]);
    if (!strncmp(method, prefixes[i], length) && method[length] >= 'A' && method[length] <= 'Z') {
      return true;
    }
  }
  return !strncmp(method, "hsa_", 4);
}

static bool is_generated(const char *function) {
  return strstr(function, "$$Lambda") || strstr(function, "$Proxy") || strstr(function, "gpuspan$");
}

// Also mixes the method's table of lines into `key`, so that it differs after a redefinition.
static int line_of(jvmtiFrameInfo place, uint64_t *key) {
  jint entries = 0, line = 0;
  jvmtiLineNumberEntry *table = NULL;
  (*jvmti)->GetLineNumberTable(jvmti, place.method, &entries, &table);
  for (jlocation best = -1; entries--;) {
    jlocation start = table[entries].start_location;
    if (start <= place.location && start > best) best = start, line = table[entries].line_number;
    *key = *key * 1000003 + (start << 16 | table[entries].line_number);
  }
  *key = gs_mix(gs_mix(*key) + gs_source_map_changes);
  (*jvmti)->Deallocate(jvmti, (unsigned char *)table);
  return line;
}

// Only the application's frames are ever shown, so the others share as far as a walk allows.
static gs_frame *describe(bool is_native, char *type, const char *method, const char *file,
                          int line) {
  for (char *at = type; (at = strpbrk(at, "/;")); at++) *at = *at == '/' ? '.' : 0;
  char function[2 * MAX_PART + 2], location[sizeof function + 16], text[GS_MAX_TEXT_BYTES + 64];
  snprintf(function, sizeof function, "%.*s.%.*s", MAX_PART, type + 1, MAX_PART, method);
  gs_frame traits = {
      .is_applications = !is_native && !is_in_library(type + 1, method) && !is_generated(function),
      .is_bridge = !strcmp(type + 1, "java.lang.GpuspanBridge"),
      .has_gpu_name = is_gpu_function(method),
      .forwards = is_generated(function) || !strncmp(function, "java.lang.invoke.", 17) ||
                  !strncmp(function, "com.sun.jna.", 12),
  };
  if (!traits.is_applications) line = -1;
  if (!traits.is_applications && traits.forwards) function[0] = 0, file = NULL;
  traits.method_hash = gs_hash_bytes(GS_EMPTY_HASH, method, strlen(method));
  traits.function_hash = gs_hash_bytes(GS_EMPTY_HASH, function, strlen(function));
  snprintf(location, sizeof location, line ? "%.*s:%d" : "%.*s", MAX_PART, file ? file : function,
           line);
  traits.length = snprintf(text, sizeof text, "%s%c%s%c%.*s%c%d", location, 0, function, 0,
                           MAX_PART, file ? file : "", 0, line);
  gs_frame *frame = malloc(sizeof *frame + traits.length);
  if (!frame) return NULL;
  *frame = traits;
  memcpy(frame->text, text, traits.length);
  return frame;
}

// Without `env`, the reference to the class goes when the thread's native method returns.
static gs_frame *ask_the_jvm(jvmtiFrameInfo place, int line, JNIEnv *env) {
  jclass owner;
  if ((*jvmti)->GetMethodDeclaringClass(jvmti, place.method, &owner)) return NULL;
  char *type = NULL, *method = NULL, *file = NULL, inlined[MAX_PART] = "";
  (*jvmti)->GetClassSignature(jvmti, owner, &type, NULL);
  (*jvmti)->GetMethodName(jvmti, place.method, &method, NULL, NULL);
  (*jvmti)->GetSourceFileName(jvmti, owner, &file);
  gs_frame *frame = NULL;
  if (type && method) {
    line = gs_map_to_source(type, line, inlined, sizeof inlined);
    frame = describe(place.location < 0, type, method, *inlined ? inlined : file, line);
  }
  (*jvmti)->Deallocate(jvmti, (unsigned char *)type);
  (*jvmti)->Deallocate(jvmti, (unsigned char *)method);
  (*jvmti)->Deallocate(jvmti, (unsigned char *)file);
  if (env) (*env)->DeleteLocalRef(env, owner);
  return frame;
}

// Takes the frame, and returns the one with its text. The caller holds the lock.
static const gs_frame *intern(gs_frame *frame) {
  uint64_t slot = gs_hash_bytes(GS_EMPTY_HASH, frame->text, frame->length);
  gs_frame *found;
  for (; (found = by_text[slot % SLOTS]); slot++) {
    if (found->length == frame->length && !memcmp(found->text, frame->text, frame->length)) break;
  }
  if (found || count == MAX_FRAMES) {
    free(frame);
    return found;
  }
  frame->symbol = 1u << 31 | (GS_JAVA_SYMBOLS + count);
  return by_text[slot % SLOTS] = numbered[count++] = frame;
}

static const gs_frame *recall(uint64_t key) {
  for (int way = 0; way < WAYS; way++) {
    uint64_t place = places[key % SETS][way];
    if (place && place >> 16 == key >> 16) return numbered[(uint16_t)place - 1];
  }
  return NULL;
}

static void remember(uint64_t key, const gs_frame *frame) {
  if (recall(key)) return;
  _Atomic uint64_t *set = places[key % SETS];
  for (int way = WAYS - 1; way; way--) set[way] = set[way - 1];
  set[0] = key >> 16 << 16 | (frame->symbol % MAX_FRAMES + 1);
}

const gs_frame *gs_frame_at(jvmtiFrameInfo place, JNIEnv *env) {
  uint64_t key = gs_mix(gs_mix((uintptr_t)place.method) + place.location), with_lines = key;
  const gs_frame *frame = recall(key);
  if (frame) return frame;
  int line = line_of(place, &with_lines);
  if ((frame = recall(with_lines))) return frame;
  if (count == MAX_FRAMES) {
    GS_NOTICE_ONCE("too many distinct Java frames; work from further new ones has no line");
    return NULL;
  }
  // The JVM may stop this thread for a collection, so the lock is taken only afterwards.
  gs_frame *described = ask_the_jvm(place, line, env);
  if (!described) return NULL;
  pthread_mutex_lock(&adding);
  if ((frame = intern(described))) remember(frame->is_applications ? with_lines : key, frame);
  pthread_mutex_unlock(&adding);
  return frame;
}

const gs_frame *gs_frame_of(gs_name symbol) { return numbered[symbol % MAX_FRAMES]; }

_Static_assert(GS_JAVA_SYMBOLS % MAX_FRAMES == 0, "a symbol's low bits are its frame's number");

void gs_publish_frame(gs_name symbol) {
  gs_frame *frame = numbered[symbol % MAX_FRAMES];
  if (frame->is_published) return;
  pthread_mutex_lock(&adding);
  if (!frame->is_published) gs_flight_add_text(symbol, frame->text, frame->length, true);
  frame->is_published = true;
  pthread_mutex_unlock(&adding);
}
