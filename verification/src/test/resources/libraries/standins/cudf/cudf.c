// Enough of cuDF's native side for its Java classes to make buffers and columns of ints. A
// column's handle is its number of rows, and one of 7 rows is a list.
#include <jni.h>
#include <stdlib.h>

#define METHOD(name, ...) Java_ai_rapids_cudf_##name(JNIEnv *env, jclass type, ##__VA_ARGS__)
#pragma GCC diagnostic ignored "-Wunused-parameter"

JNIEXPORT jlong METHOD(Rmm_allocInternal, jlong bytes) {
  if (bytes > 1 << 30) {
    (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/OutOfMemoryError"),
                     "Could not allocate native memory: Maximum pool size exceeded");
  }
  return 4096;
}

// The real one can wait for the device, so only the application may call it.
JNIEXPORT jlong METHOD(ColumnView_getDeviceMemorySize) { _Exit(9); }

JNIEXPORT jboolean METHOD(Cuda_isPtdsEnabled) { return JNI_FALSE; }
JNIEXPORT void METHOD(Rmm_free) {}
JNIEXPORT void METHOD(ColumnVector_deleteCudfColumn) {}
JNIEXPORT void METHOD(ColumnView_deleteColumnView) {}
JNIEXPORT jlong METHOD(ColumnVector_getNativeColumnView, jlong column) { return column; }
JNIEXPORT jlong METHOD(ColumnView_getNativeDataAddress) { return 4096; }
JNIEXPORT jlong METHOD(ColumnView_getNativeDataLength, jlong column) { return 4 * column; }
JNIEXPORT jlong METHOD(ColumnView_getNativeValidityAddress) { return 0; }
JNIEXPORT jlong METHOD(ColumnView_getNativeValidityLength) { return 0; }
JNIEXPORT jlong METHOD(ColumnView_getNativeOffsetsAddress) { return 0; }
JNIEXPORT jlong METHOD(ColumnView_getNativeOffsetsLength) { return 0; }
JNIEXPORT jint METHOD(ColumnView_getNativeTypeId, jlong column) { return column == 7 ? 24 : 3; }
JNIEXPORT jint METHOD(ColumnView_getNativeTypeScale) { return 0; }
JNIEXPORT jint METHOD(ColumnView_getNativeRowCount, jlong column) { return (jint)column; }
JNIEXPORT jint METHOD(ColumnView_getNativeNullCount) { return 0; }
JNIEXPORT jlong METHOD(ColumnView_unaryOperation, jlong column) { return column; }

JNIEXPORT jlong METHOD(ColumnVector_makeCudfColumnView) { return 256; }
JNIEXPORT jlong METHOD(ColumnView_makeCudfColumnView) { return 256; }
