// Stands for a GPU runtime in interpose_test.c.
#define EXPORT __attribute__((visibility("default")))

EXPORT int provided(void) { return 1; }

// The loader calls an indirect function's resolver after it has looked the symbol up and before it
// fills the import's slot, which lets the test act in the middle of a lazy binding.
EXPORT void (*while_binding)(void);

static int original(void) { return 1; }

static int (*resolve(void))(void) {
  if (while_binding) while_binding();
  return original;
}

EXPORT __attribute__((ifunc("resolve"))) int bound_slowly(void);
