package io.gpuspan.check;

import static jcuda.driver.JCudaDriver.*;

import java.util.ArrayList;
import java.util.List;
import jcuda.driver.CUevent;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCaptureMode;
import jcuda.driver.CUstream_flags;

/**
 * Runs kernels in two streams and the thread's own default stream at once, and then a graph that it
 * captures. It times them with its own events.
 */
final class CudaStreams {
  static final int STREAMS = 3;

  /**
   * Of each stream and of the graph. A timed launch is the second of a pair, so no latency is in
   * it.
   */
  static final int TIMED_LAUNCHES = 5;

  static final int GRAPH_NODES = 8;

  private record Interval(CUevent before, CUevent after) {
    static Interval around(CUstream stream, Runnable work) {
      Interval interval = new Interval(new CUevent(), new CUevent());
      cuEventCreate(interval.before, 0);
      cuEventCreate(interval.after, 0);
      cuEventRecord(interval.before, stream);
      work.run();
      cuEventRecord(interval.after, stream);
      return interval;
    }

    long nanos() {
      return CudaDevice.nanosBetween(before, after);
    }
  }

  private CudaStreams() {}

  /** Returns the nanoseconds of the timed launches, stream by stream, and last the graph's. */
  static long[] run(CudaDevice device, int rounds) {
    List<Interval> intervals = new ArrayList<>();
    CUstream captured = newStream();
    for (CUstream stream : List.of(captured, newStream(), CU_STREAM_PER_THREAD)) {
      for (int i = 0; i < TIMED_LAUNCHES; i++) {
        device.launch(rounds, stream);
        intervals.add(Interval.around(stream, () -> device.launch(rounds, stream)));
      }
    }
    // The agent is still asking about those launches, which must not break this capture.
    cuStreamBeginCapture(captured, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL);
    for (int i = 0; i < GRAPH_NODES; i++) {
      device.launch(rounds, captured);
    }
    CUgraph graph = new CUgraph();
    cuStreamEndCapture(captured, graph);
    CUgraphExec executable = new CUgraphExec();
    cuGraphInstantiate(executable, graph, 0);
    device.finish();
    for (int i = 0; i < TIMED_LAUNCHES; i++) {
      cuGraphLaunch(executable, captured);
      intervals.add(Interval.around(captured, () -> cuGraphLaunch(executable, captured)));
    }
    device.finish();
    return intervals.stream().mapToLong(Interval::nanos).toArray();
  }

  private static CUstream newStream() {
    CUstream stream = new CUstream();
    cuStreamCreate(stream, CUstream_flags.CU_STREAM_NON_BLOCKING);
    return stream;
  }
}
