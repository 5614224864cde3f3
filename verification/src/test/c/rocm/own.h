// An application's own JNI library, linked with ROCm: the native methods of OwnLibraryApp.java.
#ifndef OWN_H
#define OWN_H

#include <jni.h>
#include <stdio.h>
#include <stdlib.h>

#define NATIVE(name) JNIEXPORT void Java_io_gpuspan_e2e_rocm_OwnLibraryApp_##name

#define CHECK(call)                                       \
  do {                                                    \
    int result = (call);                                  \
    if (result) {                                         \
      fprintf(stderr, "%s returned %d\n", #call, result); \
      _Exit(1);                                           \
    }                                                     \
  } while (0)

#endif
