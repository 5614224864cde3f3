package io.gpuspan.bench;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.sun.jna.Function;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.opencl.global.OpenCL;
import org.lwjgl.opencl.CL10;

/**
 * Prints the milliseconds from the first touch of a binding to the end of its first kernel, or
 * where launching one takes a page of code, of its first GPU call. Each has a class of its own, so
 * that verifying one loads no other binding.
 */
public final class FirstCall {
  private static final class ThroughAparapi extends Kernel {
    private final int[] out = new int[1];

    @Override
    public void run() {
      out[getGlobalId()] = 1;
    }

    static void call() {
      new ThroughAparapi().execute(Range.create(1));
    }
  }

  private static final class ThroughLwjgl {
    static void call() {
      CL10.clGetPlatformIDs(null, new int[1]);
    }
  }

  private static final class ThroughJna {
    static void call() {
      Function.getFunction("OpenCL", "clGetPlatformIDs")
          .invokeInt(new Object[] {0, null, new int[1]});
    }
  }

  private static final class ThroughJavaCpp {
    static void call() {
      OpenCL.clGetPlatformIDs(0, (PointerPointer<?>) null, new IntPointer(1));
    }
  }

  private FirstCall() {}

  public static void main(String[] args) {
    long start = System.nanoTime();
    switch (args[0]) {
      case "jocl" -> new Launcher(0).launchAndFinish(1);
      case "aparapi" -> ThroughAparapi.call();
      case "lwjgl" -> ThroughLwjgl.call();
      case "jna" -> ThroughJna.call();
      case "javacpp" -> ThroughJavaCpp.call();
      default -> throw new IllegalArgumentException("no such binding: " + args[0]);
    }
    System.out.println((System.nanoTime() - start) / 1e6);
  }
}
