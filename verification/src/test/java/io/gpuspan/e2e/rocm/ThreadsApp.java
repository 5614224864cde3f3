package io.gpuspan.e2e.rocm;

import static io.gpuspan.demo.Hip.check;
import static io.gpuspan.e2e.rocm.MoreHip.MORE;

import com.sun.jna.Pointer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Each thread launches the kernel of its own name on its own stream. No two grids are equal. It
 * exits after a line of input.
 */
final class ThreadsApp {
  static final int THREADS = 4;

  private ThreadsApp() {}

  public static void main(String[] args) throws IOException {
    int launches = Integer.parseInt(args[0]);
    List<Thread> threads = new ArrayList<>();
    for (int t = 0; t < THREADS; t++) {
      Pointer kernel = MoreHip.kernel("thread" + t);
      Pointer stream = MoreHip.made(MORE::hipStreamCreate);
      int firstGrid = t * launches + 1;
      threads.add(new Thread(() -> launch(kernel, stream, firstGrid, launches), "thread" + t));
    }
    threads.forEach(Thread::start);
    System.in.read();
  }

  private static void launch(Pointer kernel, Pointer stream, int firstGrid, int launches) {
    for (int i = 0; i < launches; i++) {
      MoreHip.launch(kernel, firstGrid + i, stream);
    }
    check(MORE.hipStreamSynchronize(stream));
  }
}
