package io.gpuspan.bench;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Writes a made-up roctracer log, to time the readers. A program uploads, launches and downloads in
 * a loop. As in a real log, device records are flushed in blocks, ahead of the calls that caused
 * them.
 */
final class LogWorkload {
  private static final int ROUNDS_PER_FLUSH = 1000;
  private static final String THREAD = " 4242:4243 ";
  private static final String SHAPE =
      "(gridDim={z=1, y=256, x=256}, blockDim={z=1, y=4, x=4}, sharedMem=0, stream=0)";

  private final StringBuilder calls = new StringBuilder();
  private final StringBuilder work = new StringBuilder();
  private long now = 5_000_000_000_000_000L;
  private long correlation;
  private long records;

  private LogWorkload() {}

  /** Returns the number of records. */
  static long write(Path file, long megabytes) throws IOException {
    LogWorkload log = new LogWorkload();
    try (Writer out = Files.newBufferedWriter(file)) {
      for (long left = megabytes * 1_000_000; left > 0; ) {
        left -= log.flush(out);
      }
    }
    return log.records;
  }

  private int flush(Writer out) throws IOException {
    calls.setLength(0);
    work.setLength(0);
    for (int round = 0; round < ROUNDS_PER_FLUSH; round++) {
      copy(1, "CopyHostToDevice");
      call("__hipPushCallConfiguration" + SHAPE);
      call("__hipPopCallConfiguration" + SHAPE);
      String kernel = "stencil" + round % 8 + "(float*, float const*, int)";
      call(
          "hipLaunchKernel(function_address=0x201010, numBlocks={z=1, y=256, x=256},"
              + " dimBlocks={z=1, y=4, x=4}, args=0x7ffc00001000, sharedMemBytes=0, stream=0)"
              + (" kernel=" + kernel));
      device(kernel);
      copy(2, "CopyDeviceToHost");
    }
    out.append(work).append("Iteration done\n").append(calls);
    return work.length() + calls.length();
  }

  private void copy(int kind, String activity) {
    call("hipMemcpy(dst=0x7f0000200000, src=0x7f0000600000, sizeBytes=65536, kind=" + kind + ")");
    device(activity);
  }

  private void call(String text) {
    interval(calls).append(THREAD).append(text).append(" :").append(++correlation).append('\n');
  }

  private void device(String name) {
    interval(work).append(" 2:0 ").append(name).append(':').append(correlation).append(":4242\n");
  }

  private StringBuilder interval(StringBuilder lines) {
    long begin = now;
    now += 2000 + records++ * 7919 % 9000;
    return lines.append(begin).append(':').append(now - 100);
  }
}
