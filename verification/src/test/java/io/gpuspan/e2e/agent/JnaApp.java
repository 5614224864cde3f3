package io.gpuspan.e2e.agent;

import static io.gpuspan.e2e.agent.Lines.next;

import com.sun.jna.Function;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import java.util.function.ToIntFunction;

/** Calls OpenCL and the C library through each of JNA's mappings. It runs on JNA 4 and 5. */
public final class JnaApp {
  public interface Mapped extends Library {
    int clFinish(Pointer queue);

    Pointer clCreateBuffer(
        Pointer context, long flags, long size, Pointer host, IntByReference error);

    int clEnqueueReadBuffer(
        Pointer queue,
        Pointer buffer,
        int blocking,
        long offset,
        long size,
        Pointer host,
        int count,
        Pointer events,
        Pointer event);

    int abs(int value);
  }

  static final class Direct {
    static {
      Native.register("OpenCL");
    }

    static native int clFinish(long queue);

    native long clCreateBuffer(long context, long flags, long size, long host, int[] error);

    native int clEnqueueReadBuffer(
        Pointer queue,
        Pointer buffer,
        boolean blocking,
        long offset,
        long size,
        Pointer host,
        int count,
        Pointer events,
        Pointer event);
  }

  static final class RegisteredElsewhere {
    static native int clFlush(long queue);
  }

  private JnaApp() {}

  @SuppressWarnings("deprecation") // JNA 4 has only loadLibrary
  public static void main(String[] arguments) {
    Device device = Device.open();
    Pointer queue = new Pointer(device.queueAddress());
    Pointer context = new Pointer(device.contextAddress());
    Mapped mapped = Native.loadLibrary("OpenCL", Mapped.class);
    next("interface");
    mapped.clFinish(queue);
    next("interface status");
    mapped.clFinish(null);
    next("interface errcode");
    mapped.clCreateBuffer(context, 1, 0, null, new IntByReference());
    Function function = Function.getFunction("OpenCL", "clFinish");
    next("function");
    function.invokeInt(new Object[] {queue});
    next("direct");
    Direct.clFinish(device.queueAddress());
    next("direct errcode");
    new Direct().clCreateBuffer(device.contextAddress(), 1, 0, 0, new int[1]);
    ToIntFunction<Long> reference = Direct::clFinish;
    next("direct reference");
    int unused = reference.applyAsInt(device.queueAddress());
    Native.register(RegisteredElsewhere.class, "OpenCL");
    next("registered elsewhere");
    RegisteredElsewhere.clFlush(device.queueAddress());
    next("buffer");
    Pointer buffer = mapped.clCreateBuffer(context, 1, 4, null, null);
    Pointer host = new Pointer(Native.malloc(4));
    next("reads");
    for (int blocking : new int[] {0, 1, 0, 1}) {
      mapped.clEnqueueReadBuffer(queue, buffer, blocking, 0, 4, host, 0, null, null);
    }
    next("direct reads");
    for (boolean blocking : new boolean[] {false, true, false, true}) {
      new Direct().clEnqueueReadBuffer(queue, buffer, blocking, 0, 4, host, 0, null, null);
    }
    next("no GPU");
    System.out.println(Native.loadLibrary("c", Mapped.class).abs(-7));
  }
}
