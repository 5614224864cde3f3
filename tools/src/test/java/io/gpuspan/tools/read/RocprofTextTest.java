package io.gpuspan.tools.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class RocprofTextTest {
  @Test
  void pairsBeginAndEndAndNamesTheKernelAfterItsCall() throws IOException {
    Reading log = Reading.of(Fixtures.V2_TEXT);

    assertThat(log.events)
        .extracting(Event::name, Event::durationNs, Event::parent)
        .containsExactly(
            tuple("hipLaunchKernel", 200L, 0L),
            tuple("hipFree", 300L, 0L),
            tuple("f(int (*)(int), char)", 400L, log.one("hipLaunchKernel").id()));
  }

  @Test
  void readsTheOtherSpellings() throws IOException {
    Reading log =
        Reading.of(
            """
            Record [1], Domain(HIP_API_DOMAIN), Begin(5000000000), End(5000000010), Correlation ID( 1), ROCTX ID(0), Function(hipMalloc)
            Domain(HSA_API_DOMAIN), Function(hsa_init), Start_Timestamp(5000000020), End_Timestamp(5000000040), Correlation_ID(2)
            Dispatch_ID(0), GPU_ID(2), Queue_ID(1), Process_ID(8), Thread_ID(9), Grid_Size(64), Wave_Size(64), \
            Kernel_Name("a(int) (.kd)"), Begin_Timestamp(5000000050), End_Timestamp(5000000080), Correlation_ID(0), TCC_HIT[3](17.000000)
            dispatch[1], gpu-id(0), queue-id(1), grd(128), kernel-name("b"), time(5000000085,5000000090,5000000130,5000000135)
              SQ_WAVES (2)
            """);

    assertThat(log.events).extracting(Event::durationNs).containsExactly(10L, 20L, 30L, 40L);
    assertThat(log.attributes("a(int) (.kd)")).containsEntry("gpu.counter.TCC_HIT[3]", 17L);
    assertThat(log.attributes("b"))
        .containsEntry("gpu.counter.SQ_WAVES", 2L)
        .containsEntry("gpu.queue.wait_ns", 5L);
  }

  @Test
  void anAddressIsNotTakenForABeginning() throws IOException {
    Reading log =
        Reading.of(
            """
            Record(1), Domain(HSA_API_DOMAIN), Function(hsa_init), Begin(140730000000000), End(900000000000000), Correlation_ID(1)
            Record(2), Domain(HSA_OPS_DOMAIN), Operation(COPY_OP), Begin(900000000000500), End(900000000000700), Correlation_ID(1)
            """);

    assertThat(log.events)
        .extracting(event -> event.startNs() - Reading.START_NS, Event::durationNs)
        .containsExactly(tuple(0L, 0L), tuple(500L, 200L));
    assertThat(log.values(Keys.UNTIMED)).containsExactly(true, null);
  }

  @Test
  void pushesAreTimedOnlyWhenNoMarkCanBeAmongThem() throws IOException {
    Reading log =
        Reading.of(
            """
            Domain(ROCTX_DOMAIN), Timestamp(4000000000), ROCTX_ID(0), ROCTX_Message(sure :))
            Domain(ROCTX_DOMAIN), Timestamp(4000000100), ROCTX_ID(0),
            Domain(ROCTX_DOMAIN), Timestamp(4000000200), ROCTX_ID(0), ROCTX_Message(push or mark)
            Domain(ROCTX_DOMAIN), Timestamp(4000000300), ROCTX_ID(0), ROCTX_Message(mark or push)
            Domain(ROCTX_DOMAIN), Timestamp(4000000400), ROCTX_ID(5), ROCTX_Message(numbered)
            Domain(ROCTX_DOMAIN), Timestamp(4000000500), ROCTX_ID(0),
            Domain(ROCTX_DOMAIN), Timestamp(4000000600), ROCTX_ID(5),
            """);

    assertThat(log.names()).containsExactly("sure :)", "push or mark", "mark or push", "numbered");
    assertThat(log.events).extracting(Event::durationNs).containsExactly(100L, 0L, 0L, 200L);
    assertThat(log.values(Keys.UNTIMED)).containsExactly(null, true, true, null);
  }
}
