package io.gpuspan.tools.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads a made-up {@code /proc}. */
class TargetProcessTest {
  @TempDir Path processes;

  @BeforeEach
  void describeSelf() throws IOException {
    write("self/status", "State:\tR (running)\nUid:\t1000\t1000\t1000\t1000\n");
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(processes.resolve(name).getParent());
    Files.writeString(processes.resolve(name), text);
  }

  private void describe(String state, int group, int user) throws IOException {
    write(
        "42/status",
        "Name:\tapp\nState:\t%s\nTgid:\t%d\nUid:\t1000\t%d\t0\t0\nNSpid:\t42\t7\n"
            .formatted(state, group, user));
  }

  private void assertRefused(String message) {
    assertThatIOException()
        .isThrownBy(() -> TargetProcess.of(42, processes))
        .withMessageContaining(message);
  }

  @Test
  void eachObstacleIsNamed() throws IOException {
    assertRefused("there is no process 42");
    describe("Z (zombie)", 42, 1000);
    assertRefused("there is no process 42");
    describe("S (sleeping)", 41, 1000);
    assertRefused("there is no process 42");
    describe("S (sleeping)", 42, 1001);
    assertRefused("is another user's (uid 1001)");
    describe("T (stopped)", 42, 1000);
    assertRefused("is not a traced JVM");
    write("42/task/43/comm", "gpuspan-drain\n");
    write("42/maps", "/lib/libc.so.6\n");
    assertRefused("without the native library");
    write("42/maps", "/tmp/gpuspan-1/libgpuspan.so (deleted)\n");
    assertRefused("is stopped");
  }

  @Test
  void aProcessInAContainerIsCalledAsItKnowsItself() throws IOException {
    describe("S (sleeping)", 42, 1000);
    write("42/task/43/comm", "gpuspan-drain\n");
    write("42/root/tmp/file", "");
    write("42/ns/pid", "");

    TargetProcess target = TargetProcess.of(42, processes);

    assertThat(target.hasUsedGpu()).isFalse();
    assertThat(target.resolve("/tmp/file")).isEqualTo(processes.resolve("42/root/tmp/file"));
    assertThat(target.ownName())
        .isEqualTo("7-" + Files.getAttribute(processes.resolve("42/ns/pid"), "unix:ino"));
  }
}
