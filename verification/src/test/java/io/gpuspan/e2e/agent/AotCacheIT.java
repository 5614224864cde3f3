package io.gpuspan.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Scope;
import java.nio.file.Path;
import org.jocl.CL;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Java 25's AOT cache has the application's classes loaded before any agent starts. */
class AotCacheIT {
  static final class App {
    public static void main(String[] arguments) {
      Device device = Device.open();
      CL.clFinish(device.queue());
      new AparapiApp.Twice().execute(64);
      Native.load("OpenCL", JnaApp.Mapped.class).clFinish(new Pointer(device.queueAddress()));
    }
  }

  /** Sets a property that OpenTelemetry reads once, before it makes a span current. */
  static final class WithRequest {
    public static void main(String[] arguments) {
      Device device = Device.open();
      System.setProperty("io.opentelemetry.context.enableStrictContext", "true");
      Span request =
          Span.wrap(
              SpanContext.create(
                  TRACE, "00f067aa0ba902b7", TraceFlags.getSampled(), TraceState.getDefault()));
      try (Scope scope = request.makeCurrent()) {
        System.out.println(scope.getClass().getSimpleName());
        CL.clFinish(device.queue());
      }
    }
  }

  private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";

  @TempDir static Path folder;
  private static Path classes;

  /** The cache takes classes from jars only. */
  @BeforeAll
  static void packTheApplication() {
    classes = folder.resolve("app.jar");
    Child.run(
            Jdk.JDK25.tool("jar"),
            "cf",
            classes,
            "-C",
            Folders.TARGET.resolve("test-classes"),
            "io/gpuspan/e2e/agent")
        .assertSuccess();
  }

  @Test
  void aCacheThatWasMadeWithoutTheAgentKeepsTheJavaLayer() {
    Path cache = folder.resolve("bare.aot");
    app().withoutAgent().flags("-XX:AOTCacheOutput=" + cache).run().assertSuccess();
    Result result = app().flags("-XX:AOTMode=on", "-XX:AOTCache=" + cache).run().assertSuccess();

    assertThat(
            result
                .spans()
                .assertContract()
                .layer("java")
                .where(span -> span.text("code.function.name").endsWith("App.main")))
        .extracting(span -> span.text("gpu.binding"))
        .contains("jocl", "aparapi", "jna");
    assertThat(result.notices())
        .singleElement()
        .asString()
        .contains("loaded before the agent", "AOT cache");
  }

  @Test
  void aCacheThatWasMadeAsTheLineAdvisesLosesNothing() {
    Path cache = folder.resolve("traced.aot");
    app().flags("-XX:AOTCacheOutput=" + cache).run().assertSuccess();
    Result cached = app().flags("-XX:AOTMode=on", "-XX:AOTCache=" + cache).run().assertSuccess();

    assertThat(cached.notices()).isEmpty();
    assertThat(cached.spans().assertContract().layer("java").names())
        .containsExactlyInAnyOrderElementsOf(app().run().spans().layer("java").names());
  }

  @Test
  void aCachedOpenTelemetryIsConfiguredByTheApplicationAndThenRunsWithoutAdvice() {
    Path cache = folder.resolve("request.aot");
    app(WithRequest.class)
        .withoutAgent()
        .flags("-XX:AOTCacheOutput=" + cache)
        .run()
        .assertSuccess();
    Result result =
        app(WithRequest.class)
            .flags(
                "-XX:AOTMode=on",
                "-XX:AOTCache=" + cache,
                "-Xlog:redefine+class+load:file=redefined")
            .run()
            .assertSuccess();

    assertThat(result.stdout()).contains("StrictScope");
    assertThat(result.spans().named("clFinish").single().traceId()).isEqualTo(TRACE);
    assertThat(Folders.read(result.folder().resolve("redefined"))).contains("LazyStorage, count=2");
  }

  private static Jvm app() {
    return app(App.class);
  }

  private static Jvm app(Class<?> main) {
    return Jvm.app(Jdk.JDK25, main)
        .onlyClassPath(classes, Folders.TARGET.resolve("lib/*"))
        .withOpenTelemetry()
        .flags("--add-modules=java.instrument");
  }
}
