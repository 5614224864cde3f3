package io.gpuspan.bench;

import static io.gpuspan.demo.Hip.check;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.gpuspan.demo.Hip;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * {@code HipWorkload launch|ioctl} prints the nanoseconds that one operation takes. It needs the
 * environment of {@code use_rocm_standin} in {@code scripts/lib/rocm.sh}.
 *
 * <p>{@code launch} is an empty launch. The synchronisation after every hundred is not timed, since
 * it waits for the stand-in's device, and a slower launch would only shorten it. {@code ioctl} is a
 * call of libhsakmt that makes exactly one ioctl.
 */
public final class HipWorkload {
  private static final int PER_ROUND = 100;

  // Of the latest rounds.
  private static final long[] nanos = new long[4096];
  private static int rounds;

  // Four pointers to the zeros after them, for the arguments of saxpy.
  private static final Memory arguments = new Memory(64);

  /** Direct mapping is JNA's fastest, so it hides least of the agent's cost. */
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
        long stream,
        Pointer arguments,
        long extra);

    static native int hipDeviceSynchronize();
  }

  private static final class Thunk {
    static {
      Native.register("hsakmt");
    }

    static native int hsaKmtGetXNACKMode(Pointer enabled);
  }

  private HipWorkload() {}

  public static void main(String[] args) throws InterruptedException {
    String file = Objects.requireNonNull(System.getenv("SAXPY_HSACO"), "SAXPY_HSACO is not set");
    Pointer kernel = Hip.loadKernel(file, "saxpy");
    arguments.clear();
    for (long i = 0; i < 4; i++) {
      arguments.setPointer(i * Native.POINTER_SIZE, arguments.share(32));
    }
    Runnable round =
        switch (args[0]) {
          case "launch" -> () -> launches(kernel);
          case "ioctl" -> HipWorkload::ioctls;
          default -> throw new IllegalArgumentException("Usage: HipWorkload launch|ioctl");
        };
    Pace.STEADY.nanosPerRound(List.of(round));
    int count = Math.min(rounds, nanos.length);
    Arrays.sort(nanos, 0, count);
    System.out.println((double) nanos[count / 4] / PER_ROUND);
  }

  private static void launches(Pointer kernel) {
    long start = System.nanoTime();
    for (int i = 0; i < PER_ROUND; i++) {
      check(Direct.hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0));
    }
    endRound(start);
    check(Direct.hipDeviceSynchronize());
  }

  private static void ioctls() {
    long start = System.nanoTime();
    for (int i = 0; i < PER_ROUND; i++) {
      check(Thunk.hsaKmtGetXNACKMode(arguments));
    }
    endRound(start);
  }

  private static void endRound(long start) {
    nanos[rounds++ % nanos.length] = System.nanoTime() - start;
  }
}
