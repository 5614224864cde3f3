package io.gpuspan.e2e.rocm;

import static io.gpuspan.demo.Hip.check;

import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;

/** Launches one kernel through JNA's direct mapping, and one through a {@code Function}. */
final class JnaStylesApp {
  private static final class Direct {
    static {
      Native.register("amdhip64");
    }

    static native int hipModuleLaunchKernel(
        Pointer kernel,
        int gridX,
        int gridY,
        int gridZ,
        int blockX,
        int blockY,
        int blockZ,
        int sharedBytes,
        Pointer stream,
        Pointer arguments,
        Pointer extra);
  }

  private JnaStylesApp() {}

  public static void main(String[] args) {
    Memory arguments = new Memory(Native.POINTER_SIZE);
    arguments.setPointer(0, MoreHip.ZERO);
    direct(MoreHip.kernel("thread0"), arguments);
    function(MoreHip.kernel("thread1"), arguments);
    check(MoreHip.MORE.hipDeviceSynchronize());
  }

  private static void direct(Pointer kernel, Pointer arguments) {
    check(Direct.hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, null, arguments, null));
  }

  private static void function(Pointer kernel, Pointer arguments) {
    Function launch = Function.getFunction("amdhip64", "hipModuleLaunchKernel");
    check(launch.invokeInt(new Object[] {kernel, 1, 1, 1, 1, 1, 1, 0, null, arguments, null}));
  }
}
