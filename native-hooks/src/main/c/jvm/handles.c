// The native methods of Handles.java.
#include <jni.h>
#include <jvmti.h>

#include "device/objects.h"

#define METHOD(name, ...) \
  JNICALL Java_io_gpuspan_hooks_Handles_##name(JNIEnv *env, jclass type, ##__VA_ARGS__)
#pragma GCC diagnostic ignored "-Wunused-parameter"

JNIEXPORT jlong METHOD(takeTicket) { return (jlong)gs_take_ticket(); }

JNIEXPORT jint METHOD(ownerOf, jlong ticket) { return gs_owner_of_ticket(ticket, NULL) - 1; }

JNIEXPORT void METHOD(tellOwner, jlong ticket, jint news) {
  gs_owner_of_ticket(ticket, &(gs_handle_news){news});
}

enum { WATCH_CLASS = 1, SOUGHT, REACHED };

static jint JNICALL follow(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                           jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                           jlong *referrer_tag, jint length, void *data) {
  if (referrer_class_tag == WATCH_CLASS) return 0;
  if (*tag == SOUGHT) *tag = REACHED;
  return JVMTI_VISIT_OBJECTS;
}

// Tags the watch's handle, and returns the tag that it had.
static jlong swap_tag(JNIEnv *env, jvmtiEnv *jvmti, jobjectArray watches, jsize index,
                      jfieldID referent) {
  jobject watch = (*env)->GetObjectArrayElement(env, watches, index);
  jobject handle = (*env)->GetObjectField(env, watch, referent);
  jlong tag = 0;
  if (handle && !(*jvmti)->GetTag(jvmti, handle, &tag)) (*jvmti)->SetTag(jvmti, handle, SOUGHT);
  (*env)->DeleteLocalRef(env, handle);
  (*env)->DeleteLocalRef(env, watch);
  return tag;
}

// Unlike a collection, a walk of the heap sets off no finalizer and does not wait for pinned
// arrays.
JNIEXPORT jboolean METHOD(findReachable, jclass watch_class, jobjectArray watches,
                          jbooleanArray reachable) {
  jfieldID referent = (*env)->GetFieldID(env, watch_class, "referent", "Ljava/lang/Object;");
  (*env)->ExceptionClear(env);
  JavaVM *vm;
  jvmtiEnv *jvmti;
  if (!referent || (*env)->GetJavaVM(env, &vm) ||
      (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2)) {
    return false;
  }
  jsize count = (*env)->GetArrayLength(env, watches);
  bool works = !(*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_tag_objects = 1}) &&
               !(*jvmti)->SetTag(jvmti, watch_class, WATCH_CLASS);
  for (jsize i = 0; works && i < count; i++) swap_tag(env, jvmti, watches, i, referent);
  jvmtiHeapCallbacks callbacks = {.heap_reference_callback = follow};
  works = works && !(*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, NULL);
  for (jsize i = 0; works && i < count; i++) {
    // A handle that was filled in again and again, as JCuda allows, leads to only one object.
    jboolean is_reached = swap_tag(env, jvmti, watches, i, referent) == REACHED;
    (*env)->SetBooleanArrayRegion(env, reachable, i, 1, &is_reached);
  }
  return works;
}
