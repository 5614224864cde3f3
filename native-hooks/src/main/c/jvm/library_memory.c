// The native methods of LibraryMemory.java.
#include <jni.h>

#include "device/objects.h"
#include "record/settings.h"
#include "threads/stacks.h"

#define METHOD(name, ...) \
  JNICALL Java_io_gpuspan_hooks_LibraryMemory_##name(JNIEnv *env, jclass type, ##__VA_ARGS__)
#pragma GCC diagnostic ignored "-Wunused-parameter"

JNIEXPORT jint METHOD(findSite) {
  gs_wake();  // which gives the recorder its file
  return (jint)gs_find_site(false);
}

JNIEXPORT jlong METHOD(count, jint site, jboolean is_current_site, jint name, jint api, jlong bytes,
                       jint thread_name, jboolean is_result) {
  if (!gs_recording || bytes < 0) return 0;
  // A leak grows as work goes on, and work on the host makes no call that the hooks would count.
  if (is_result && !api) gs_flight_count(&gs_flight->header.work, 1);
  gs_name pool_site = gs_take_allocating_site();
  if (api && pool_site && pool_site == (is_current_site ? (gs_name)site : gs_find_site(false))) {
    gs_mark_library_pool(api, pool_site);
  }
  return (jlong)gs_add_library_object(site, name, api, bytes, thread_name);
}

JNIEXPORT void METHOD(release, jlong id) { gs_release_object((const void *)id); }
