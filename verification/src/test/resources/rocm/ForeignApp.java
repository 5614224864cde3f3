import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/** Launches a kernel through java.lang.foreign. It needs Java 22, so it is run from source. */
final class ForeignApp {
  private static final Arena ARENA = Arena.global();
  private static final SymbolLookup HIP = SymbolLookup.libraryLookup("libamdhip64.so", ARENA);

  public static void main(String[] args) throws Throwable {
    MethodHandle load = function("hipModuleLoad", ADDRESS, ADDRESS);
    MethodHandle find = function("hipModuleGetFunction", ADDRESS, ADDRESS, ADDRESS);
    MemorySegment module = ARENA.allocate(ADDRESS);
    MemorySegment kernel = ARENA.allocate(ADDRESS);
    check((int) load.invokeExact(module, ARENA.allocateFrom(System.getProperty("kernels"))));
    check((int) find.invokeExact(kernel, module.get(ADDRESS, 0), ARENA.allocateFrom("thread2")));
    launch(kernel.get(ADDRESS, 0));
    check((int) function("hipDeviceSynchronize").invokeExact());
  }

  private static void launch(MemorySegment kernel) throws Throwable {
    MemoryLayout n = JAVA_INT;
    MethodHandle launch =
        function("hipModuleLaunchKernel", ADDRESS, n, n, n, n, n, n, n, ADDRESS, ADDRESS, ADDRESS);
    MemorySegment arguments = ARENA.allocateFrom(ADDRESS, ARENA.allocate(ADDRESS));
    check((int) launch.invokeExact(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
  }

  private static MethodHandle function(String name, MemoryLayout... parameters) {
    return Linker.nativeLinker()
        .downcallHandle(HIP.findOrThrow(name), FunctionDescriptor.of(JAVA_INT, parameters));
  }

  private static void check(int result) {
    if (result != 0) {
      throw new IllegalStateException("HIP error " + result);
    }
  }
}
