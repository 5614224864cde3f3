package io.gpuspan.e2e.rocm;

import com.sun.jna.Pointer;
import io.gpuspan.demo.Hip;

/** {@code ExitApp COUNT} waits for one kernel, launches that many more, and exits with status 7. */
final class ExitApp {
  private ExitApp() {}

  public static void main(String[] args) {
    Pointer kernel = MoreHip.kernel("thread0");
    MoreHip.launch(kernel, 1, null);
    Hip.check(MoreHip.MORE.hipDeviceSynchronize());
    for (int i = 0; i < Integer.parseInt(args[0]); i++) {
      MoreHip.launch(kernel, 2, null);
    }
    System.exit(7);
  }
}
