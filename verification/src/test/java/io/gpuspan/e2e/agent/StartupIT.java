package io.gpuspan.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.export.Workload;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextKey;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jocl.CL;
import org.junit.jupiter.api.Test;

class StartupIT {
  private static final String WORK = Hello.class.getName() + "#work";
  private static final String NO_CALL = "no GPU call was seen";

  /** Prints what an application can see of its JVM. */
  static final class Hello {
    public static void main(String[] arguments) throws InterruptedException {
      work();
      if (arguments.length > 0) {
        // Until the agent has loaded all its libraries, and exported a span with them.
        while (Path.of(arguments[0]).toFile().length() == 0) {
          Thread.sleep(20);
        }
      }
      TreeMap<Object, Object> properties = new TreeMap<>(System.getProperties());
      properties.keySet().removeIf(key -> key.toString().startsWith("gpuspan."));
      properties.keySet().removeAll(List.of("user.dir", "sun.java.command", "user.timezone"));
      System.out.println(properties);
      Module own = Hello.class.getModule();
      System.out.println(Object.class.getModule().isExported("jdk.internal.access", own));
      System.out.println(Thread.currentThread().getContextClassLoader().getName());
      System.exit(3);
    }

    static void work() {}
  }

  /** Uses JNI without the flag that allows it. */
  static final class UsesJni {
    public static void main(String[] arguments) {
      System.loadLibrary("prefs");
    }
  }

  /** Loads each class that is advised although the application may never use a GPU, then JOCL. */
  static final class NeedsNoTemplate {
    public static void main(String[] arguments) {
      ManagementFactory.getPlatformMBeanServer();
      Context context = Context.root().with(ContextKey.named("key"), "value");
      context.wrap((Runnable) () -> CL.clFinish(Device.open().queue())).run();
    }
  }

  /** Names the folders relatively, so that two children print the same properties. */
  private static Jvm comparable(Jdk jdk, Object... arguments) {
    return Jvm.app(jdk, Hello.class, arguments)
        .flags("-Djava.io.tmpdir=.", "-Dorg.bytedeco.javacpp.cachedir=.");
  }

  @OnEachJdk
  void aJvmWithoutGpuWorkNoticesNothingAndLoadsNoLibrary(Jdk jdk) {
    Result bare = comparable(jdk).withoutAgent().run();
    Result traced = comparable(jdk).flags("-Xlog:class+load:file=classes").run();

    assertThat(traced.assertExit(3).stdout()).isEqualTo(bare.stdout());
    assertThat(traced.stderr().lines()).singleElement().asString().contains(NO_CALL);
    assertThat(Folders.read(traced.folder().resolve("classes")))
        .contains("io.gpuspan.agent.Startup")
        .doesNotContain("net.bytebuddy", "com.sun.jna", "io.gpuspan.shaded", "boot.NestedZip")
        .doesNotContain("advice.Dispatcher");
  }

  @OnEachJdk
  void onlyATemplateLoadsMoreOfByteBuddyThanAsm(Jdk jdk) {
    assertThat(byteBuddyLoadedBy(Jvm.app(jdk, NeedsNoTemplate.class).withOpenTelemetry()))
        .isNotEmpty()
        .allMatch(line -> line.contains("net.bytebuddy.jar.asm."));
    assertThat(byteBuddyLoadedBy(Jvm.app(jdk, JnaApp.class)))
        .anyMatch(line -> line.contains("net.bytebuddy.asm.Advice "));
  }

  private static List<String> byteBuddyLoadedBy(Jvm jvm) {
    Result result = jvm.flags("-Xlog:class+load:file=classes").run().assertSuccess();
    assertThat(result.notices()).isEmpty();
    String log = Folders.read(result.folder().resolve("classes"));
    return log.lines().filter(line -> line.contains("net.bytebuddy.")).toList();
  }

  @OnEachJdk
  void aCopyOfTheJarTracesAndLeavesTheJvmAsItWas(Jdk jdk) throws IOException {
    Path copy = Folders.fresh("moved, with 100% spaces!").resolve("renamed.jar");
    Files.copy(Folders.AGENT_JAR, copy);
    Result bare = comparable(jdk).withoutAgent().run();
    Result traced =
        comparable(jdk, "out.jsonl")
            .agentJar(copy)
            .option("file", "out.jsonl")
            .option("methods", WORK)
            .run();

    assertThat(traced.assertExit(3).stdout()).isEqualTo(bare.stdout());
    assertThat(traced.stderr()).isEmpty();
    assertThat(Folders.read(traced.folder().resolve("out.jsonl")))
        .contains("Hello.work", Hello.class.getName());
  }

  @Test
  void theApplicationGainsNoNativeAccess() {
    Result result = Jvm.app(Jdk.JDK25, UsesJni.class).flags("--illegal-native-access=deny").run();

    assertThat(result.assertExit(1).stderr()).contains("IllegalCallerException", "UsesJni.main");
    assertThat(result.notices()).singleElement().asString().contains(NO_CALL);
  }

  @Test
  void theClassPathGainsOnlyTheEntryPoint() throws IOException {
    try (ZipFile jar = new ZipFile(Folders.AGENT_JAR.toFile())) {
      assertThat(jar.stream().map(ZipEntry::getName).filter(name -> !name.startsWith("gpuspan/")))
          .allMatch(name -> name.matches("io/gpuspan/boot/[^/]+|META-INF/(licenses/)?[^/]+"));
      assertThat(jar.stream().map(ZipEntry::getName).filter(name -> name.endsWith(".class")))
          .hasSizeLessThan(8);
    }
    assertThat(Files.size(Folders.AGENT_JAR)).isLessThan(12_000_000);
  }

  @OnEachJdk
  void aBadArgumentGetsOneLineAndNoTracing(Jdk jdk) {
    Result result = hello(jdk).agentArguments("servce=shop").run().assertExit(3);

    assertThat(result.stderr().lines())
        .singleElement()
        .asString()
        .contains("'servce=shop'", "nearest key is 'service'", "untraced");
    assertThat(result.spans()).isEmpty();
  }

  @OnEachJdk
  void aDisabledSdkLoadsNothing(Jdk jdk) {
    for (Jvm jvm :
        List.of(
            hello(jdk).env("OTEL_SDK_DISABLED", "TRUE"),
            hello(jdk).flags("-Dotel.sdk.disabled=true"))) {
      Result result = jvm.flags("-Xlog:class+load:file=classes").run().assertExit(3);

      assertThat(Folders.read(result.folder().resolve("classes")))
          .contains("io.gpuspan.boot")
          .doesNotContain("io.gpuspan.agent", "io.gpuspan.hooks");
      assertThat(result.spansFile()).doesNotExist();
    }
  }

  @OnEachJdk
  void theAgentGivenTwiceTracesOnce(Jdk jdk) {
    Result result = hello(jdk).flags("-javaagent:" + Folders.AGENT_JAR + "=file=second").run();

    assertTraced(result, "given twice");
    assertThat(result.folder().resolve("second")).doesNotExist();
  }

  @OnEachJdk
  void anotherSystemHasTheJavaLayerAlone(Jdk jdk) {
    assertTraced(hello(jdk).flags("-Dos.name=FreeBSD").run(), "need Linux, and this is FreeBSD");
  }

  @OnEachJdk
  void twoModulesAreEnough(Jdk jdk) {
    Path image = Folders.fresh("jlink").resolve("image");
    Child.run(jdk.tool("jlink"), "--add-modules=java.instrument,java.logging", "--output", image)
        .assertSuccess();
    try (HttpReceiver receiver = new HttpReceiver()) {
      Result result =
          Jvm.app(jdk, Workload.class, "first:3")
              .option("endpoint", receiver.url())
              .java(image.resolve("bin/java"))
              .run();

      assertThat(result.assertSuccess().notices()).isEmpty();
      assertThat(result.spans().named("first")).hasSize(3);
      assertThat(receiver.spans().named("first")).hasSize(3);
    }
  }

  @Test
  void aNoexecTemporaryFolderLeavesTheJavaLayer() {
    Jvm jvm = hello(Jdk.JDK17);
    // Containers have such a folder, and may not mount one. Other machines are the reverse.
    if (Folders.read(Path.of("/proc/mounts")).matches("(?s).* /dev/shm \\S+ \\S*noexec.*")) {
      jvm.flags("-Djava.io.tmpdir=/dev/shm");
    } else {
      String mount = "mkdir noexec && mount -t tmpfs -o noexec none noexec && exec \"$@\"";
      jvm.launcher("unshare", "-rm", "sh", "-c", mount, "sh").flags("-Djava.io.tmpdir=noexec");
    }

    assertTraced(jvm.run(), "noexec; name another folder");
  }

  @Test
  void java8IsToldWhatItLacksAndRunsOn() {
    Path java8 = Folders.installed("jdk8").resolve("bin/java");
    Result result = Jvm.app(Jdk.JDK17, "-version").java(java8).run();

    assertThat(result.assertSuccess().stderr()).contains("version \"1.8");
    assertThat(result.notices())
        .containsExactly(
            "gpuspan: Java 17 or later is needed, and this is Java 8;"
                + " the application runs untraced");
  }

  private static Jvm hello(Jdk jdk) {
    return Jvm.app(jdk, Hello.class).option("methods", WORK);
  }

  private static void assertTraced(Result result, String notice) {
    assertThat(result.assertExit(3).stderr().lines()).singleElement().asString().contains(notice);
    assertThat(result.spans().layer("java").names()).containsExactly("Hello.work");
  }
}
