#include "jvm/pins.h"

#include <jvmti.h>
#include <stdalign.h>
#include <time.h>

#include "jvm/eden.h"
#include "record/clock.h"
#include "threads/thread.h"

enum {
  RESERVE_BYTES = 6 << 20,  // setting up and the first report of a stall take most of this
  LEAST_RESERVE_BYTES = 256 << 10,
  FILLER_BYTES = 64 << 10,
  FRESH_NS = 500 * 1000,
  BRIEF_PIN_NS = 10 * 1000 * 1000,
  STRIPES = 64,
  OWN_STRIPES = 48,
  ANY_PIN = 1,
  GPU_PIN = 1 << 16,  // by a thread that uses a GPU, which is expected to hold it for long
};

static struct JNINativeInterface_ real;

// Threads that pin something. Compression pins millions of times a second, so they share no line,
// and the first of them need no atomic instruction.
static struct stripe {
  alignas(64) atomic_int count;
  atomic_uint begun;     // how many pins
  atomic_uint long_pin;  // that number, for the latest one that was not brief
} pinning[STRIPES];
static atomic_uint threads_seen;
static _Thread_local uint16_t depth, stripe;
static _Thread_local int kind;

static bool counts;
static atomic_bool keeps_room;
static _Atomic uint64_t measured_at;

static bool is_pinned(int least_kind) {
  for (int i = 0; i < STRIPES; i++) {
    if (pinning[i].count >= least_kind) return true;
  }
  return false;
}

static int64_t reserve_of(gs_eden eden) {
  int64_t half = eden.room_when_empty / 2;
  return half < LEAST_RESERVE_BYTES ? 0 : half < RESERVE_BYTES ? half : RESERVE_BYTES;
}

static bool needs_room(void) {
  gs_eden eden = gs_read_eden();
  return reserve_of(eden) && eden.room < reserve_of(eden) && !eden.is_heap_short;
}

static bool ends_soon(struct stripe *other) {
  unsigned pin = other->begun;
  for (uint64_t start = gs_now(); other->count && other->begun == pin;) {
    if (gs_now_since(start) - start > BRIEF_PIN_NS) other->long_pin = pin;
    if (other->long_pin == pin) return false;
    nanosleep(&(struct timespec){.tv_nsec = 50 * 1000}, NULL);
  }
  return true;
}

// A collection that falls due stops every thread that allocates, until no array is pinned.
// `brief` has a bit for each stripe that has been seen to let go.
static bool may_collect(uint64_t *brief) {
  if (is_pinned(GPU_PIN)) return false;
  for (int i = 0; i < STRIPES; i++) {
    if (!pinning[i].count || *brief >> i & 1) continue;
    if (!ends_soon(&pinning[i])) return false;
    *brief |= UINT64_C(1) << i;
  }
  return true;
}

// Only garbage brings on a young collection; System.gc() would be a full one.
__attribute__((noinline)) static void make_room(JNIEnv *env) {
  if ((*env)->ExceptionCheck(env)) return;
  uint64_t brief = 0;
  for (int left = 2 * RESERVE_BYTES / FILLER_BYTES; left && needs_room() && may_collect(&brief);
       left--) {
    jbyteArray filler = (*env)->NewByteArray(env, FILLER_BYTES);
    if (!filler) {
      (*env)->ExceptionClear(env);
      break;
    }
    (*env)->DeleteLocalRef(env, filler);
  }
  measured_at = gs_now();
}

static void count_thread(int change) {
  atomic_int *count = &pinning[stripe - 1].count;
  if (stripe <= OWN_STRIPES) {
    atomic_store_explicit(count, change > 0 ? change : 0, memory_order_release);
  } else {
    *count += change;
  }
}

static void begin_pin(JNIEnv *env) {
  if (depth++) return;
  kind = gs_this_thread.usual_lane || gs_this_thread.lane ? GPU_PIN : ANY_PIN;
  if (kind == GPU_PIN && keeps_room && gs_now() - measured_at > FRESH_NS) make_room(env);
  if (!stripe) {
    unsigned seen = threads_seen++;
    stripe = 1 + (seen < OWN_STRIPES ? seen : OWN_STRIPES + seen % (STRIPES - OWN_STRIPES));
  }
  atomic_uint *begun = &pinning[stripe - 1].begun;
  atomic_store_explicit(begun, atomic_load_explicit(begun, memory_order_relaxed) + 1,
                        memory_order_relaxed);
  count_thread(kind);
}

static void end_pin(void) {
  if (depth && !--depth) count_thread(-kind);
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

void gs_keep_room(void) { keeps_room = counts; }

// Routine work leaves three quarters of the reserve to an incident, which leaves an eighth.
JNIEXPORT jlong JNICALL Java_io_gpuspan_hooks_Pins_spare(JNIEnv *env, jclass type,
                                                         jboolean is_urgent) {
  (void)env, (void)type;
  if (!keeps_room || !is_pinned(ANY_PIN)) return INT64_MAX;
  gs_eden eden = gs_read_eden();
  return reserve_of(eden) ? eden.room - reserve_of(eden) / 8 * (is_urgent ? 1 : 6) : INT64_MAX;
}
