package io.gpuspan.tools.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.tools.doctor.Check.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeviceNodesTest {
  @TempDir Path dev;

  @Test
  void listsGpuNodesAndAdvisesOnThoseThatCannotBeOpened() throws IOException {
    Files.createDirectory(dev.resolve("dri"));
    for (String name : new String[] {"kfd", "null", "nvidia0", "dri/card0", "dri/renderD128"}) {
      Files.createFile(dev.resolve(name));
    }

    assertThat(DeviceNodes.check(dev, node -> !node.endsWith("kfd")))
        .satisfiesExactly(
            kfd -> {
              assertThat(kfd.verdict()).isEqualTo(Verdict.WARN);
              assertThat(kfd.format()).contains("kfd cannot be opened", "group");
            },
            nvidia -> assertThat(nvidia).isEqualTo(Check.ok("device node", dev + "/nvidia0")),
            render -> assertThat(render.fact()).endsWith("dri/renderD128"));
  }

  @Test
  void havingNoGpuIsNoFailure() throws IOException {
    assertThat(DeviceNodes.check(dev, node -> true))
        .extracting(Check::verdict)
        .containsExactly(Verdict.NONE);
  }

  @Test
  void aDriversTextCannotControlTheTerminal() {
    assertThat(Check.ok("device", "GPU\u001b[2J\nok").format().strip()).endsWith("GPU [2J ok");
  }
}
