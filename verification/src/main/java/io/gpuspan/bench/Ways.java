package io.gpuspan.bench;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.bytedeco.javacpp.SizeTPointer;
import org.bytedeco.opencl._cl_command_queue;
import org.bytedeco.opencl._cl_event;
import org.bytedeco.opencl._cl_kernel;
import org.bytedeco.opencl.global.OpenCL;
import org.jocl.CL;
import org.jocl.Pointer;
import org.lwjgl.opencl.CL10;

/** One launch through each way in that users have, and the other operations that they repeat. */
final class Ways {
  private static final Memory ONE = new Memory(Long.BYTES);

  private Ways() {}

  static Runnable named(String way, Launcher launcher) {
    ONE.setLong(0, 1);
    long queue = launcher.queue.getNativePointer();
    long kernel = launcher.kernel.getNativePointer();
    long one = com.sun.jna.Pointer.nativeValue(ONE);
    Pointer host = Pointer.to(ByteBuffer.allocateDirect(Integer.BYTES));
    return switch (way) {
      case "jocl", "virtual" -> launcher::launch;
      case "event" -> () -> launcher.serve(host);
      case "copy" ->
          () ->
              CL.clEnqueueWriteBuffer(
                  launcher.queue, launcher.state, false, 0, 4, host, 0, null, null);
      case "allocation" ->
          () -> CL.clReleaseMemObject(CL.clCreateBuffer(launcher.context, 0, 4, null, null));
      case "aparapi" -> ThroughAparapi.launch();
      case "lwjgl" -> () -> CL10.nclEnqueueNDRangeKernel(queue, kernel, 1, 0, one, one, 0, 0, 0);
      case "javacpp" -> ThroughJavaCpp.launch(queue, kernel);
      case "jna" -> () -> Direct.clEnqueueNDRangeKernel(queue, kernel, 1, 0, one, one, 0, 0, 0);
      case "jna-interface" -> {
        Mapped mapped = Native.load("OpenCL", Mapped.class);
        yield () -> mapped.clEnqueueNDRangeKernel(queue, kernel, 1, 0, one, one, 0, 0, 0);
      }
      case "ffm" -> () -> Foreign.launch(queue, kernel, one);
      case "jni" -> () -> OwnLibrary.launch(queue, kernel, false);
      case "jni-event" -> () -> OwnLibrary.launch(queue, kernel, true);
      default -> throw new IllegalArgumentException("no such way: " + way);
    };
  }

  private static final class ThroughAparapi extends Kernel {
    private final int[] out = new int[1];

    @Override
    public void run() {
      out[getGlobalId()] = 1;
    }

    static Runnable launch() {
      Kernel kernel = new ThroughAparapi();
      Range range = Range.create(1, 1);
      if (!kernel.execute(range).isRunningCL()) {
        throw new IllegalStateException("Aparapi fell back to Java");
      }
      return () -> kernel.execute(range);
    }
  }

  private static final class ThroughJavaCpp {
    static Runnable launch(long queueAddress, long kernelAddress) {
      _cl_command_queue queue = new _cl_command_queue(at(queueAddress));
      _cl_kernel kernel = new _cl_kernel(at(kernelAddress));
      SizeTPointer one = new SizeTPointer(1).put(1);
      return () ->
          OpenCL.clEnqueueNDRangeKernel(
              queue, kernel, 1, null, one, one, 0, (_cl_event) null, null);
    }

    private static org.bytedeco.javacpp.Pointer at(long address) {
      return new org.bytedeco.javacpp.Pointer().getPointer(address);
    }
  }

  private static final class Direct {
    static {
      Native.register("OpenCL");
    }

    static native int clEnqueueNDRangeKernel(
        long queue,
        long kernel,
        int dimensions,
        long offset,
        long grid,
        long group,
        int waitCount,
        long waits,
        long event);
  }

  interface Mapped extends Library {
    int clEnqueueNDRangeKernel(
        long queue,
        long kernel,
        int dimensions,
        long offset,
        long grid,
        long group,
        int waitCount,
        long waits,
        long event);
  }

  /** By reflection, since this is compiled for Java 17. */
  private static final class Foreign {
    private static final MethodHandle ENQUEUE = link("clEnqueueNDRangeKernel");

    static void launch(long queue, long kernel, long one) {
      try {
        int unused = (int) ENQUEUE.invokeExact(queue, kernel, 1L, 0L, one, one, 0L, 0L, 0L);
      } catch (Throwable e) {
        throw new IllegalStateException(e);
      }
    }

    private static MethodHandle link(String function) {
      try {
        Object[] parameters = (Object[]) Array.newInstance(type("MemoryLayout"), 9);
        Arrays.fill(parameters, type("ValueLayout").getField("JAVA_LONG").get(null));
        Object result = type("ValueLayout").getField("JAVA_INT").get(null);
        Object descriptor =
            type("FunctionDescriptor")
                .getMethod("of", type("MemoryLayout"), parameters.getClass())
                .invoke(null, result, parameters);
        Object library =
            type("SymbolLookup")
                .getMethod("libraryLookup", String.class, type("Arena"))
                .invoke(null, "libOpenCL.so.1", type("Arena").getMethod("global").invoke(null));
        Object address =
            type("SymbolLookup").getMethod("findOrThrow", String.class).invoke(library, function);
        Object options = Array.newInstance(type("Linker$Option"), 0);
        return (MethodHandle)
            type("Linker")
                .getMethod(
                    "downcallHandle",
                    type("MemorySegment"),
                    type("FunctionDescriptor"),
                    options.getClass())
                .invoke(
                    type("Linker").getMethod("nativeLinker").invoke(null),
                    address,
                    descriptor,
                    options);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }

    private static Class<?> type(String name) throws ClassNotFoundException {
      return Class.forName("java.lang.foreign." + name);
    }
  }

  private static final class OwnLibrary {
    static {
      System.loadLibrary("own");
    }

    static native void launch(long queue, long kernel, boolean withEvent);
  }
}
