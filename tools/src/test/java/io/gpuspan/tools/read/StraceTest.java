package io.gpuspan.tools.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StraceTest {
  private static final List<String> KEPT =
      List.of("openat", "AMDKFD_IOC_WAIT_EVENTS", "AMDKFD_IOC_ALLOC_MEMORY_OF_GPU");

  @Test
  void keepsIoctlsOnGpuNodesAndFailuresToOpenThem() throws IOException {
    Reading log = Reading.of(Fixtures.STRACE);

    assertThat(log.names()).isEqualTo(KEPT);
    assertThat(log.events)
        .extracting(event -> event.startNs() - Reading.START_NS, Event::durationNs, Event::failure)
        .containsExactly(
            tuple(100_000L, 10_000L, "EACCES"),
            tuple(500_000L, 400_000L, null),
            tuple(700_000L, 50_000L, "ENOMEM"));
    assertThat(log.values(Keys.DEVICE_NODE))
        .containsExactly("/dev/dri/renderD128", "/dev/kfd", "/dev/kfd");
    assertThat(log.values(Keys.API)).containsExactly("drm", "kfd", "kfd");
    assertThat(log.values(Keys.OS_THREAD_ID)).containsExactly(300L, 301L, 300L);
    assertThat(log.notes).isEmpty();
  }

  @Test
  void aDrmRequestIsNamedByTheModuleThatAnEarlierOneShowed() throws IOException {
    String text =
        """
        open("/dev/dri/renderD128", O_RDWR) = 5
        ioctl(5, 0xc0286440, 0x7ffc) = 0
        ioctl(5, 0x40886445, 0x7ffc) = 0
        """;
    assertThat(Reading.of(text).names())
        .containsExactly("DRM_IOCTL_XE_DEVICE_QUERY", "DRM_IOCTL_XE_VM_BIND");
  }

  @Test
  void readsAPastedLogThatLostItsMarkers() throws IOException {
    String plain = Fixtures.STRACE.replaceAll(" 17\\d+\\.\\d+| <0[\\d.]+>| <unfinished ...>", "");
    Reading log = Reading.of(plain.replace('\n', ' '));

    assertThat(log.names()).containsExactlyInAnyOrderElementsOf(KEPT);
    assertThat(log.values(Keys.UNTIMED)).containsOnly(true);
    assertThat(log.events).isEqualTo(Reading.of(plain).events);
    assertThat(log.events).isEqualTo(Reading.of(plain.replace(' ', '\u00a0')).events);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "[pid  4001] ",
        "4001  ",
        "10:15:00 ",
        "4001  10:15:00.000001 ",
        "  0.000020 "
      })
  void readsEachPrefixWithOrWithoutLineBreaks(String prefix) throws IOException {
    String text =
        """
        open("/dev/nvidiactl", O_RDWR)          = 5
        fcntl(5, F_DUPFD_CLOEXEC, 0)            = 6
        ioctl(6, 0xc020462a, 0x7ffc)            = 0
        open("/etc/hosts", O_RDONLY)            = 6
        ioctl(6, FIONREAD, [0])                 = 0
        ioctl(5, _IOC(_IOC_NONE, 0x46, 0x1, 0), 0) = 0
        """
            .replaceAll("(?m)^", prefix);

    assertThat(Reading.of(text).names()).containsExactly("NV_ESC_RM_CONTROL", "ioctl 0x4601");
    assertThat(Reading.of(text.replace('\n', ' ')).events).isEqualTo(Reading.of(text).events);
  }

  @Test
  void knowsANodeByItsPrintedPathOrItsRequest() throws IOException {
    Reading log =
        Reading.of(
            """
            ioctl(7</dev/nvidia-uvm<char 510:0>>, _IOC(_IOC_NONE, 0, 0x22, 0), 0x7f) = 0
            ioctl(1</dev/pts/0>, TCGETS, {c_iflag=ICRNL}) = 0
            ioctl(8, DRM_IOCTL_VERSION, 0x7f) = 0
            openat(AT_FDCWD</home>, "/dev/kfd", O_RDWR) = -1 ENOENT (No such file or directory)
            """);

    assertThat(log.names()).containsExactly("UVM_FREE", "DRM_IOCTL_VERSION", "openat");
    assertThat(log.values(Keys.DEVICE_NODE)).containsExactly("/dev/nvidia-uvm", null, "/dev/kfd");
  }

  @Test
  void saysWhenAttachingLateHidANodesName() throws IOException {
    Reading log =
        Reading.of("ioctl(9, 0xc020462a, 0x7f) = 0\nioctl(8, DRM_IOCTL_VERSION, 0x7f) = 0\n");

    assertThat(log.names()).containsExactly("DRM_IOCTL_VERSION");
    assertThat(log.allNotes()).contains("strace -y would name skipped: 1 (first on line 1)");
  }

  @Test
  void aChildProcessClosesOnlyItsOwnDescriptors() throws IOException {
    Reading log =
        Reading.of(
            """
            open("/dev/nvidia0", O_RDWR) = 3
            vfork( <unfinished ...>
            [pid    11] close(3) = 0
            [pid    11] ioctl(3, 0xc0104629, 0x7f) = -1 EBADF (Bad file descriptor)
            [pid    10] <... vfork resumed>) = 11
            [pid    10] ioctl(3, 0xc020462b, 0x7f) = 0
            """);

    assertThat(log.names()).containsExactly("NV_ESC_RM_ALLOC");
  }

  @Test
  void timesOfDayPassMidnight() throws IOException {
    Reading log =
        Reading.of(
            """
            23:59:59.999999 ioctl(3, DRM_IOCTL_VERSION, 0x7f) = 0 <0.000001>
            00:00:00.000002 ioctl(3, DRM_IOCTL_GEM_CLOSE, 0x7f) = 0 <0.000001>
            """);

    assertThat(log.one("DRM_IOCTL_GEM_CLOSE").startNs()).isEqualTo(Reading.START_NS + 3000);
  }
}
