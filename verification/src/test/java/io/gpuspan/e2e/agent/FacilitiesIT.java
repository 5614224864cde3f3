package io.gpuspan.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.demo.prometheus.LocalPrometheus;
import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Page;
import io.gpuspan.e2e.Result;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.security.Security;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.logging.LogManager;
import org.jocl.CL;
import org.jocl.cl_command_queue;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;

/** The agent sets up no part of the JDK that the application may still want to configure. */
class FacilitiesIT {
  /** Each reads its settings once, when it is initialised. */
  private static final List<String> CONFIGURABLE =
      List.of(
          "java/security/Security",
          "java/security/SecureRandom",
          "java/util/logging/LogManager",
          "jdk/internal/logger/LoggerFinderLoader",
          "java/util/concurrent/ForkJoinPool",
          "java/net/InetAddress",
          "java/net/ProxySelector",
          "java/util/TimeZone",
          "java/time/zone/ZoneRulesProvider",
          "sun/util/locale/provider/LocaleProviderAdapter",
          "java/lang/ProcessHandleImpl",
          "java/nio/file/TempFileHelper",
          "java/io/File$TempDirectory",
          "java/nio/channels/spi/SelectorProvider",
          "javax/management/MBeanServerFactory",
          "javax/net/ssl/SSLContext");

  /** Uses the GPU, waits for a line of input, and only then configures the JDK. */
  public static final class LateSettings {
    public static final class OwnLogManager extends LogManager {}

    public static void main(String[] arguments) throws IOException {
      if (arguments[0].equals("lwjgl")) {
        PointerBuffer found = BufferUtils.createPointerBuffer(1);
        CL10.clGetPlatformIDs(found, (IntBuffer) null);
        CL10.clGetDeviceIDs(found.get(0), CL10.CL_DEVICE_TYPE_ALL, found, (IntBuffer) null);
        long context = CL10.clCreateContext(null, found.get(0), null, 0, null);
        CL10.clFinish(CL10.clCreateCommandQueue(context, found.get(0), 0, (IntBuffer) null));
      } else {
        CL.clFinish(Device.open().queue());
      }
      System.in.read();
      Configuring.run();
    }

    static final class Configuring {
      static void run() throws IOException {
        Files.writeString(Path.of("own.security"), "own.setting=OWN\n");
        System.setProperty("java.security.properties", "own.security");
        System.setProperty("java.util.logging.manager", OwnLogManager.class.getName());
        System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "7");
        System.out.println(Security.getProperty("own.setting"));
        System.out.println(LogManager.getLogManager().getClass().getSimpleName());
        System.out.println(ForkJoinPool.getCommonPoolParallelism());
      }
    }
  }

  /** Has no file descriptor to spare during its first GPU call, or while that is exported. */
  static final class ShortOfFiles {
    public static void main(String[] arguments) throws Exception {
      CL.setExceptionsEnabled(true);
      List<FileInputStream> files = new ArrayList<>();
      try {
        while (true) {
          files.add(new FileInputStream("/dev/null"));
        }
      } catch (IOException none) {
        CL.setExceptionsEnabled(false);
        CL.clFinish(new cl_command_queue());
        Thread.sleep(3000);
      }
      for (FileInputStream file : files) {
        file.close();
      }
      System.out.println(new SecureRandom().generateSeed(4).length);
      CL.clFlush(new cl_command_queue());
    }
  }

  @ParameterizedTest
  // JOCL itself starts the logging, and on JDK 17 that starts the security providers.
  @CsvSource({
    "JDK17, jocl, 7",
    "JDK17, lwjgl, OwnLogManager",
    "JDK25, jocl, OWN",
    "JDK25, lwjgl, OwnLogManager"
  })
  void settingsMadeAfterTheFirstExportApply(Jdk jdk, String binding, String setting) {
    Result bare = logged(jdk, binding).withoutAgent().run().assertSuccess();
    int port = LocalPrometheus.freePort();
    try (HttpReceiver receiver = new HttpReceiver();
        Child child =
            logged(jdk, binding)
                .option("endpoint", receiver.url())
                .option("metrics", true)
                .option("prometheus", port)
                .option("flush", "100ms")
                .start()) {
      child.awaitThat(
          "spans and metrics have been sent",
          () -> receiver.requests().stream().map(r -> r.path()).distinct().count() == 2);
      child.awaitThat("it has been scraped", () -> Page.at(port).has("gpu_stalls"));
      Result traced = child.await().assertSuccess();

      assertThat(traced.notices()).isEmpty();
      assertThat(initialisedEarly(traced)).isEqualTo(initialisedEarly(bare));
      assertThat(traced.stdout()).isEqualTo(bare.stdout()).contains(setting);
    }
  }

  @OnEachJdk
  void aShortageOfFilesAtTheFirstCallLeavesNoMark(Jdk jdk) {
    Result result =
        Jvm.app(jdk, ShortOfFiles.class)
            .launcher("prlimit", "--nofile=256:256")
            .run()
            .assertSuccess();

    assertThat(result.stdout()).isEqualTo("4\n");
    assertThat(result.spans().layer("java").names()).contains("CL.clFlush");
  }

  private static Jvm logged(Jdk jdk, String binding) {
    return Jvm.app(jdk, LateSettings.class, binding).flags("-Xlog:class+init:file=initialised");
  }

  private static List<String> initialisedEarly(Result result) {
    String log = Folders.read(result.folder().resolve("initialised"));
    String early = log.substring(0, log.indexOf("LateSettings$Configuring"));
    return CONFIGURABLE.stream()
        .filter(name -> early.contains("Initializing '" + name + "'"))
        .toList();
  }
}
