#include "jvm/pins.h"

#include <jvmti.h>
#include <stdalign.h>

#include "jvm/eden.h"
#include "record/clock.h"
#include "record/thread.h"

enum {
  RESERVE_BYTES = 6 << 20,  // setting up and the first report of a stall take most of this
  LEAST_RESERVE_BYTES = 256 << 10,
  FILLER_BYTES = 64 << 10,
  FRESH_NS = 500 * 1000,
  STRIPES = 64,
  OWN_STRIPES = 48,
};

static struct JNINativeInterface_ real;

// Threads that pin something. Compression pins millions of times a second, so they share no line,
// and the first of them need no atomic instruction.
static struct { alignas(64) atomic_int count; } pinning[STRIPES];
static atomic_uint threads_seen;
static _Thread_local uint16_t depth, stripe;

static bool counts;
static atomic_bool keeps_room;
static _Atomic uint64_t measured_at[2];  // by other threads, and by those that use a GPU

// As of the latest pin: the use of the heap at which a collection may be due, and what is kept
// free.
static _Atomic int64_t limit, reserve, collections;

static bool is_any_pinned(void) {
  for (int i = 0; i < STRIPES; i++) {
    if (pinning[i].count) return true;
  }
  return false;
}

static gs_eden measure(void) {
  gs_eden eden = gs_read_eden();
  // G1's figure falls by a whole region at a time, so a later pin would only raise the limit.
  bool is_same_eden = atomic_exchange(&collections, eden.collections) == eden.collections;
  if (!is_same_eden || !is_any_pinned()) {
    limit = eden.heap_used + eden.room;
  }
  reserve = eden.room_when_empty / 2 < RESERVE_BYTES ? eden.room_when_empty / 2 : RESERVE_BYTES;
  return eden;
}

// Only garbage brings on a young collection; System.gc() would be a full one.
static void make_room(JNIEnv *env) {
  gs_eden eden = measure();
  if (eden.room < reserve && reserve >= LEAST_RESERVE_BYTES && !eden.is_heap_short &&
      !(*env)->ExceptionCheck(env)) {
    int64_t left = RESERVE_BYTES + eden.region + FILLER_BYTES;
    for (; left > 0 && eden.room < reserve && !is_any_pinned(); left -= FILLER_BYTES) {
      jbyteArray filler = (*env)->NewByteArray(env, FILLER_BYTES);
      if (!filler) {
        (*env)->ExceptionClear(env);
        break;
      }
      (*env)->DeleteLocalRef(env, filler);
      eden = measure();
    }
  }
}

// Only a GPU call is expected to hold its pin for long, so no other thread pays for a collection.
static void prepare(JNIEnv *env) {
  bool uses_gpu = gs_this_thread.usual_lane || gs_this_thread.lane;
  if (gs_now() - measured_at[uses_gpu] <= FRESH_NS) return;
  if (uses_gpu) {
    make_room(env);
  } else {
    measure();
  }
  measured_at[uses_gpu] = gs_now();
}

static void count_thread(int change) {
  atomic_int *count = &pinning[stripe - 1].count;
  if (stripe <= OWN_STRIPES) {
    atomic_store_explicit(count, change > 0, memory_order_release);
  } else {
    *count += change;
  }
}

static void begin_pin(JNIEnv *env) {
  if (depth++) return;
  if (keeps_room) prepare(env);
  if (!stripe) {
    unsigned seen = threads_seen++;
    stripe = 1 + (seen < OWN_STRIPES ? seen : OWN_STRIPES + seen % (STRIPES - OWN_STRIPES));
  }
  count_thread(1);
}

static void end_pin(void) {
  if (depth && !--depth) count_thread(-1);
}

static void *JNICALL pin_array(JNIEnv *env, jarray array, jboolean *is_copy) {
  begin_pin(env);
  void *elements = real.GetPrimitiveArrayCritical(env, array, is_copy);
  if (!elements) end_pin();
  return elements;
}

static void JNICALL unpin_array(JNIEnv *env, jarray array, void *elements, jint mode) {
  real.ReleasePrimitiveArrayCritical(env, array, elements, mode);
  end_pin();
}

static const jchar *JNICALL pin_string(JNIEnv *env, jstring string, jboolean *is_copy) {
  begin_pin(env);
  const jchar *characters = real.GetStringCritical(env, string, is_copy);
  if (!characters) end_pin();
  return characters;
}

static void JNICALL unpin_string(JNIEnv *env, jstring string, const jchar *characters) {
  real.ReleaseStringCritical(env, string, characters);
  end_pin();
}

void gs_count_pins(JNIEnv *env) {
  JavaVM *vm;
  jint version;
  jvmtiEnv *jvmti;
  jniNativeInterface *table;
  if ((*env)->GetJavaVM(env, &vm) || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
      (*jvmti)->GetVersionNumber(jvmti, &version) ||
      !gs_find_eden(vm, (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR) ||
      (*jvmti)->GetJNIFunctionTable(jvmti, &table)) {
    return;
  }
  real.GetPrimitiveArrayCritical = table->GetPrimitiveArrayCritical;
  real.ReleasePrimitiveArrayCritical = table->ReleasePrimitiveArrayCritical;
  real.GetStringCritical = table->GetStringCritical;
  real.ReleaseStringCritical = table->ReleaseStringCritical;
  table->GetPrimitiveArrayCritical = pin_array;
  table->ReleasePrimitiveArrayCritical = unpin_array;
  table->GetStringCritical = pin_string;
  table->ReleaseStringCritical = unpin_string;
  counts = !(*jvmti)->SetJNIFunctionTable(jvmti, table);
  (*jvmti)->Deallocate(jvmti, (unsigned char *)table);
}

void gs_keep_room(void) {
  if (counts) measure();
  keeps_room = counts;
}

// Routine work leaves three quarters of the reserve to an incident, which leaves an eighth.
JNIEXPORT jlong JNICALL Java_io_gpuspan_hooks_Pins_spare(JNIEnv *env, jclass type,
                                                         jboolean is_urgent) {
  (void)env, (void)type;
  if (!keeps_room || reserve < LEAST_RESERVE_BYTES || !is_any_pinned()) return INT64_MAX;
  return limit - gs_heap_used() - reserve / 8 * (is_urgent ? 1 : 6);
}
