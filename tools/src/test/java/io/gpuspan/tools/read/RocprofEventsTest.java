package io.gpuspan.tools.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.gpuspan.model.Event;
import io.gpuspan.model.Layer;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class RocprofEventsTest {
  private static final String RESULTS =
      """
      { "traceEvents":[{}
      ,{"args":{"name":"COPY"},"ph":"M","pid":1,"name":"process_name"}
      ,{"ph":"X","name":"step","pid":0,"tid":8,"ts":"5000","dur":"90","args":{"BeginNs":"5000000","EndNs":"5090000","pid":"7","tid":"8","Name":"step"}}
      ,{"ph":"X","name":"CopyHostToDevice","pid":"1","tid":"0","ts":"5012","dur":"5",
        "args":{"BeginNs":"5012100","EndNs":"5017200","dev-id":"2","queue-id":"0","pid":"7","tid":"8","Data":""}}
      ,{"ph":"X","name":"hipMemcpy","pid":"2","tid":"8","ts":"5010","dur":"10",
        "args":{"BeginNs":"5010000","EndNs":"5020000","pid":"7","tid":"8","args":"( dst(0x1) src(0x2) sizeBytes(64) kind(1))"}}
      ,{"ph":"X","name":"hipLaunchKernel","pid":"2","tid":"8","ts":"5030","dur":"4",
        "args":{"BeginNs":"5030000","EndNs":"5034000","pid":"7","tid":"8",
        "args":"( kernel(add(int*, int)) numBlocks({z(1) y(1) x(4}) dimBlocks({z(1) y(1) x(32}) stream(1))"}}
      ,{"ph":"X","name":"add(int*, int)","pid":"8","tid":"1","ts":"5040","dur":"7",
        "args":{"BeginNs":"5040500","EndNs":"5047600","dev-id":"2","queue-id":"0","pid":"7","tid":"8","DurationNs":"7100"}}
      ,{"ph":"X","name":"scan.kd","pid":"8","tid":"0","ts":"5060","dur":"1",
        "args":{"KernelName":"scan.kd","gpu-id":"2","grd":"256","SQ_WAVES":"4","DispatchNs":"5059000","BeginNs":"5060000","EndNs":"5061000"}}
      ,{"ts":5012,"ph":"s","cat":"DataFlow","id":0,"pid":2,"tid":8,"name":"dep"}
      ,{"ts":5012,"ph":"t","cat":"DataFlow","id":0,"pid":1,"tid":0,"name":"dep"}
      ,{"ts":5032,"ph":"s","cat":"DataFlow","id":1,"pid":2,"tid":8,"name":"dep"}
      ,{"ts":5040,"ph":"t","cat":"DataFlow","id":1,"pid":8,"tid":1,"name":"dep"}
      ]}
      """;

  @Test
  void arrowsTieWorkToItsCalls() throws IOException {
    Reading log = Reading.of(RESULTS);

    assertThat(log.layer(Layer.DEVICE))
        .extracting(Event::name, Event::durationNs, Event::parent)
        .containsExactly(
            tuple("copy host→device", 5100L, log.one("hipMemcpy").id()),
            tuple("add(int*, int)", 7100L, log.one("hipLaunchKernel").id()),
            tuple("scan.kd", 1000L, 0L));
    assertThat(log.one("hipMemcpy").parent()).isEqualTo(log.one("step").id());
    assertThat(log.attributes("copy host→device")).containsEntry("gpu.copy.bytes", 64L);
    assertThat(log.attributes("add(int*, int)"))
        .containsEntry("gpu.kernel.grid_size", List.of(128L, 1L, 1L))
        .containsEntry("gpu.device.name", "GPU 2");
    assertThat(log.attributes("scan.kd"))
        .containsEntry("gpu.counter.SQ_WAVES", 4L)
        .containsEntry("gpu.queue.wait_ns", 1000L);
    assertThat(log.notes).isEmpty();
  }

  @Test
  void whatWaitedForArrowsOutlivesACut() throws IOException {
    Reading log = Reading.of(RESULTS.substring(0, RESULTS.indexOf("DataFlow")));

    assertThat(log.names()).isEqualTo(Reading.of(RESULTS).names());
  }
}
