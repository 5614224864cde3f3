import static io.gpuspan.e2e.agent.Lines.next;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gpuspan.e2e.agent.Device;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/** Calls OpenCL and the C library through downcall handles. It needs Java 22 or later. */
public class FfmApp {
  static final Linker LINKER = Linker.nativeLinker();
  static final SymbolLookup LIBRARIES =
      SymbolLookup.libraryLookup("libOpenCL.so.1", Arena.global()).or(LINKER.defaultLookup());
  static final MethodHandle FINISH = link("clFinish", FunctionDescriptor.of(JAVA_INT, JAVA_LONG));

  public static void main(String[] arguments) throws Throwable {
    Device device = Device.open();
    next("exact");
    int status = (int) FINISH.invokeExact(device.queueAddress());
    next("status");
    FINISH.invokeWithArguments(0L);
    next("wrapper");
    clFinish(device.queueAddress());
    MethodHandle create =
        link(
            "clCreateBuffer",
            FunctionDescriptor.of(ADDRESS, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS));
    MemorySegment error = Arena.global().allocate(JAVA_INT);
    next("errcode");
    create.invoke(device.contextAddress(), 1L, 0L, 0L, error);
    next("created");
    Object buffer = create.invoke(device.contextAddress(), 1L, 64L, 0L, error);
    MethodHandle read =
        link(
            "clEnqueueReadBuffer",
            FunctionDescriptor.of(
                JAVA_INT, JAVA_LONG, ADDRESS, JAVA_INT, JAVA_LONG, JAVA_LONG, ADDRESS, JAVA_INT,
                JAVA_LONG, JAVA_LONG));
    next("reads");
    for (int blocking : new int[] {0, 1, 0, 1}) {
      read.invoke(device.queueAddress(), buffer, blocking, 0L, 4L, error, 0, 0L, 0L);
    }
    MethodHandle flush = link("clFlush", FunctionDescriptor.ofVoid(ADDRESS));
    next("void");
    flush.invoke(MemorySegment.ofAddress(device.queueAddress()));
    try {
      next("exception");
      flush.invoke(MemorySegment.ofArray(new int[1]));
    } catch (IllegalArgumentException e) {
      System.out.print("refused ");
    }
    next("no GPU");
    System.out.println(link("abs", FunctionDescriptor.of(JAVA_INT, JAVA_INT)).invoke(status - 7));
  }

  /** As jextract would write it. */
  static int clFinish(long queue) throws Throwable {
    return (int) FINISH.invokeExact(queue);
  }

  static MethodHandle link(String name, FunctionDescriptor descriptor) {
    return LINKER.downcallHandle(LIBRARIES.find(name).orElseThrow(), descriptor);
  }
}
