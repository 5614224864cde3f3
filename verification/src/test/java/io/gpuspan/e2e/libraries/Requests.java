package io.gpuspan.e2e.libraries;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The run of an application in {@code resources/libraries}. Those are compiled when they start, so
 * the build needs none of their libraries.
 */
record Requests(String app, Result result, Spans spans) {
  static final Path SOURCES = Folders.TARGET.resolve("test-classes/libraries");

  /** Describes the JVM, whose class path has the jars that {@code scripts/test} put in a folder. */
  static Jvm withJars(Jdk jdk, String app, String jars, Object... arguments) {
    return jvm(jdk, app, arguments).classPath(Folders.installed(jars).resolve("*"));
  }

  /** The same for an application that needs no jars. */
  static Jvm jvm(Jdk jdk, String app, Object... arguments) {
    String source = SOURCES.resolve(app + ".java").toString();
    return Jvm.app(jdk, source, arguments)
        .onlyClassPath(Folders.TARGET.resolve("test-classes"))
        .withOpenTelemetry()
        .flags("-XX:TieredStopAtLevel=1")
        .option("stall", "off"); // PoCL takes long to compile a kernel on a busy machine
  }

  /** Compiles a folder of stand-ins, and returns the folder of their classes. */
  static Path standIns(String name, Path classPath) throws IOException {
    Path classes = Folders.fresh(name);
    List<Object> command =
        new ArrayList<>(
            List.of(Jdk.JDK17.tool("javac"), "-proc:none", "-d", classes, "-cp", classPath));

    try (Stream<Path> files = Files.list(SOURCES.resolve("standins").resolve(name))) {
      files.filter(file -> file.toString().endsWith(".java")).forEach(command::add);
    }
    Child.run(command.toArray()).assertSuccess();
    return classes;
  }

  static Requests of(Jvm jvm) {
    Result result = jvm.run().assertSuccess();
    assertThat(result.notices()).isEmpty();
    Spans spans = Spans.read(result.spansFile(), result.folder().resolve(Request.FILE));
    String source =
        result.command().stream().filter(word -> word.endsWith(".java")).findFirst().orElseThrow();
    return new Requests(source.replaceFirst(".*/", ""), result, spans.assertContract());
  }

  /** Returns everything beneath a request. */
  Spans in(String request) {
    return spans.named(request).single().descendants();
  }

  /** Returns the span of a request's first call, having checked its name, binding and line. */
  Span call(String request, String binding, String name) {
    Span span = in(request).layer("java").get(0);
    assertThat(span.name()).isEqualTo(name);
    assertThat(span.attributes())
        .containsEntry("gpu.binding", binding)
        .containsEntry("code.file.path", app)
        .containsEntry("code.line.number", span.root().number(Request.LINE));
    return span;
  }

  /** Returns how often {@code gpu.method.duration} counted an entry point. */
  long timed(String name) {
    return result.metrics().named("gpu.method.duration").with("gpu.method.name", name).count();
  }
}
