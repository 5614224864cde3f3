package io.gpuspan.e2e.rocm;

import static io.gpuspan.demo.Hip.check;
import static io.gpuspan.e2e.rocm.MoreHip.MORE;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Pointer;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Metrics;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Spans;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The real ROCm on the stand-in's two GPUs, which have the same name. */
class TwinDevicesIT {
  private static final List<String> UUIDS = List.of("GPU-1111aaaa2222bbbb", "GPU-3333cccc4444dddd");
  private static final List<String> PCI_IDS = List.of("0000:03:00.0", "0000:04:00.0");

  /** Gives the first device one launch and 1000 bytes, and the second twice as much. */
  static final class App {
    public static void main(String[] args) {
      for (int index = 0; index < Integer.parseInt(args[0]); index++) {
        check(MORE.hipSetDevice(index));
        Pointer kernel = MoreHip.kernel("thread0");
        for (int i = 0; i <= index; i++) {
          MoreHip.made(address -> MORE.hipMalloc(address, 1000));
          MoreHip.launch(kernel, 1, null);
        }
        check(MORE.hipDeviceSynchronize());
      }
    }
  }

  @ParameterizedTest
  @MethodSource(Rocm.TESTED)
  void eachHasItsOwnSpansAndMetrics(Rocm rocm) {
    Result result = on(rocm, "twins", 2).run().assertSuccess();

    for (int index = 0; index < 2; index++) {
      assertDevice(result, index, index);
      assertThat(launches(result, index))
          .allMatch(launch -> UUIDS.contains(launch.text("gpu.device.uuid")));
    }
  }

  @ParameterizedTest
  @MethodSource(Rocm.TESTED)
  void withoutUuidsThePciIdTellsThemApart(Rocm rocm) {
    Result result = on(rocm, "nameless-twins", 2).run().assertSuccess();

    assertDevice(result, 0, 0);
    assertDevice(result, 1, 1);
    assertThat(result.spans()).allMatch(span -> span.text("gpu.device.uuid") == null);
  }

  @ParameterizedTest
  @MethodSource(Rocm.TESTED)
  void theIndexIsTheOneThatTheApplicationUses(Rocm rocm) {
    Result result = on(rocm, "twins", 1).env("HIP_VISIBLE_DEVICES", 1).run().assertSuccess();

    assertDevice(result, 0, 1);
    assertThat(launches(result, 0).single().text("gpu.device.uuid")).isEqualTo(UUIDS.get(1));
  }

  private static Jvm on(Rocm rocm, String topology, int devices) {
    return rocm.app(App.class, devices)
        .withMetrics()
        .env("KFD_STANDIN_TOPOLOGY", Rocm.BUILT.resolve(topology));
  }

  private static Spans launches(Result result, long index) {
    return result
        .spans()
        .assertContract()
        .layer("device")
        .named("thread0")
        .with("gpu.device.index", index);
  }

  private static void assertDevice(Result result, int index, int slot) {
    assertThat(result.notices()).isEmpty();
    assertThat(launches(result, index).with("gpu.device.pci_id", PCI_IDS.get(slot)))
        .hasSize(index + 1);
    Metrics own =
        result
            .metrics()
            .with("gpu.device.index", (long) index)
            .with("gpu.device.pci_id", PCI_IDS.get(slot));
    assertThat(own.named("gpu.kernel.duration").count()).isEqualTo(index + 1);
    assertThat(own.named("gpu.memory.usage").total()).isEqualTo(1000L * (index + 1));
  }
}
