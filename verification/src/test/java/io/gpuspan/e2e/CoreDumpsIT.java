package io.gpuspan.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** What the other tests are told when their child crashes. */
class CoreDumpsIT {
  private static final int SEGMENTATION_FAULT = 128 + 11;

  @Test
  void theLimitIsAsHighAsItMayBe() {
    String limits = Child.run("sh", "-c", "ulimit -Sc; ulimit -Hc").assertSuccess().stdout();
    assertThat(limits.lines().distinct()).hasSize(1);
  }

  @Test
  void aDumpStaysUnlessTheCrashWasExpected() {
    Result result = Child.run("sh", "-c", "kill -SEGV $$");
    assertThatThrownBy(result::assertSuccess).hasMessageContainingAll("SIGSEGV", "core dump");
    assumeTrue(CoreDumps.landInFolder());

    Path dump = Path.of(result.toString().replaceFirst("(?s).*core dump: (.*?)\\)\n.*", "$1"));
    assertThat(dump).hasParent(result.folder()).isNotEmptyFile();
    result.assertExit(SEGMENTATION_FAULT);
    assertThat(dump).doesNotExist();
  }

  @Test
  void aSignalThatLeavesNoDumpIsOnlyNamed() {
    assertThat(Child.run("sh", "-c", "kill -KILL $$").toString()).contains("137 (SIGKILL)\n");
  }
}
