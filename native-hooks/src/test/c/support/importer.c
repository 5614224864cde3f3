// Stands for a binding's JNI library in interpose_test.c. It is linked with provider.c.
#define EXPORT __attribute__((visibility("default")))

int provided(void), bound_slowly(void);

EXPORT int call_provided(void) { return provided(); }

EXPORT int call_bound_slowly(void) { return bound_slowly(); }
