package io.gpuspan.tools.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class RoctracerTextTest {
  private static final String KERNEL = "ns::blur<2, 3>(float*, int)";

  @Test
  void deviceWorkTakesItsParentSizeAndGridFromItsCall() throws IOException {
    Reading log = Reading.of(Fixtures.HIP_ACTIVITY + Fixtures.HIP_CALLS);

    assertThat(log.one(KERNEL).parent()).isEqualTo(log.one("hipLaunchKernel").id());
    assertThat(log.one(KERNEL).durationNs()).isEqualTo(7000);
    assertThat(log.attributes(KERNEL))
        .containsEntry("gpu.kernel.grid_size", List.of(128L, 8L, 1L))
        .containsEntry("gpu.kernel.workgroup_size", List.of(16L, 4L, 1L))
        .containsEntry("gpu.device.name", "GPU 2")
        .containsEntry("gpu.queue.id", 0L)
        .containsEntry("thread.os_id", 701L)
        .doesNotContainKey("gpu.queue.wait_ns");
    assertThat(log.attributes("copy device→host"))
        .containsEntry("gpu.copy.bytes", 2048L)
        .containsEntry("gpu.copy.direction", "device_to_host");
    assertThat(log.attributes("hipMalloc")).containsEntry("gpu.memory.bytes", 4096L);
    assertThat(log.allNotes()).contains("skipped 2 lines");
  }

  @Test
  void aTraceEndsWithTheDownload() throws IOException {
    Reading log = Reading.of(Fixtures.HIP_CALLS, Fixtures.HIP_ACTIVITY);

    String trace = log.one(KERNEL).traceId();
    assertThat(log.events.stream().filter(event -> !event.traceId().equals(trace)))
        .containsExactly(log.one("hipFree"));
  }

  @Test
  void workWhoseCallIsMissingHasNoParentAndNoMadeUpName() throws IOException {
    Reading log = Reading.of("9000000000:9000000500 0:0 KernelExecution:8:700\n");

    assertThat(log.one("KernelExecution").parent()).isZero();
    assertThat(log.attributes("KernelExecution"))
        .containsEntry("gpu.operation", "launch")
        .doesNotContainKey("gpu.kernel.name");
  }

  @Test
  void driverCallsNestOnTheirOwnThreadOnly() throws IOException {
    Reading log = Reading.of(Fixtures.KFD);

    assertThat(log.layer(Layer.DRIVER)).hasSize(5);
    assertThat(log.one("hsaKmtWaitOnMultipleEvents").parent())
        .isEqualTo(log.one("hsaKmtWaitOnEvent").id());
    assertThat(log.one("hsaKmtMapMemoryToGPU").parent()).isZero();
    assertThat(log.attributes("hsaKmtAllocMemory")).containsEntry("gpu.memory.bytes", 0x2000L);
    assertThat(log.attributes("hsaKmtRegisterMemoryWithFlags"))
        .containsEntry("gpu.memory.pinned", true)
        .containsEntry("gpu.memory.bytes", 0x1000L);
    assertThat(log.events.stream().filter(event -> event.failure() != null))
        .extracting(Event::name, Event::failure)
        .containsExactly(tuple("hsaKmtMapMemoryToGPU", "HSAKMT_STATUS_NO_MEMORY"));
  }

  @Test
  void readsHsaCallsAndBothKindsOfAsyncCopy() throws IOException {
    Reading log =
        Reading.of(
            """
            1000000100:1000000200 9:9 hsa_executable_get_symbol(<executable>,
            1000000300:1000000400 9:9 hsa_signal_load_relaxed({handle=5}) = 4104 :2
            1000000500:1000000600 9:9 hsa_amd_memory_pool_allocate({handle=7}, 512, 0, 0x7f) = 4104 :3
            1000000700:1000000800 9:9 hsa_amd_memory_async_copy(0x1, <agent 0x2>, 0x3, <agent 0x4>, <uint64_t 0x40>, 0) = 0 :4
            1000000900:1000001000 async-copy:4:9
            1000001100:1000001200 async-copy4
            """);

    assertThat(log.values(Keys.ERROR_TYPE))
        .containsExactly(null, null, "HSA_STATUS_ERROR_OUT_OF_RESOURCES", null, null, null);
    assertThat(log.values(Keys.COPY_BYTES)).containsExactly(null, null, null, 64L, 64L, null);
    assertThat(log.attributes("hsa_amd_memory_pool_allocate"))
        .containsEntry("gpu.memory.bytes", 512L);
    assertThat(log.named("copy"))
        .extracting(Event::parent)
        .containsExactly(log.one("hsa_amd_memory_async_copy").id(), 0L);
  }

  @Test
  void anAsyncCopysRunningNumberIsNotTakenForAHipCallsId() throws IOException {
    Reading log =
        Reading.of(
            Fixtures.HIP_CALLS,
            """
            9000004000:9000008000 async-copy:1:700
            9000019000:9000029000 async-copy:2 700
            """);

    assertThat(log.named("copy")).extracting(Event::parent).containsExactly(0L, 0L);
  }

  @Test
  void rangesEncloseCallsAndMayEndOnAnotherThread() throws IOException {
    Reading log =
        Reading.of(
            """
            9000000000 700:701 1:0:"step "one""
            9000000500 700:701 3:7:"request"
            9000000600 700:701 0:0:"here"
            9000002500 700:701 2:0:""
            9000002600 700:701 2:0:""
            9000050000 700:702 4:7:""
            9000060000 700:701 1:0:"never closed"
            """,
            Fixtures.HIP_CALLS);

    assertThat(log.one("hipMalloc").parent()).isEqualTo(log.one("step \"one\"").id());
    assertThat(log.one("request").durationNs()).isEqualTo(49_500);
    assertThat(log.one("hipFree").parent()).isZero();
    assertThat(log.one("here").durationNs()).isZero();
    assertThat(log.attributes("never closed")).containsEntry("gpuspan.untimed", true);
    assertThat(log.allNotes()).contains("without a beginning skipped: 1 (first on line 5)");
  }

  @Test
  void findsARecordBehindProgramOutput() throws IOException {
    assertThat(Reading.of("working..." + Fixtures.KFD).events).hasSize(5);
  }

  @Test
  void refusesALogWhoseLineBreaksWereLost() {
    assertThatThrownBy(() -> Reading.of(Fixtures.KFD.replace('\n', ' ')))
        .hasMessageContaining("line breaks were lost");
  }
}
