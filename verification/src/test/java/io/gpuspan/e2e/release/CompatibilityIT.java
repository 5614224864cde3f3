package io.gpuspan.e2e.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.gpuspan.demo.Fallback;
import io.gpuspan.demo.Saxpy;
import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Metrics;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Spans;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What a release stored still opens, and what it offered is still there. */
@ParameterizedClass
@ValueSource(strings = "2cb0315")
class CompatibilityIT {
  private final Path release;

  CompatibilityIT(String commit) {
    release = Folders.TARGET.resolve("test-classes/released").resolve(commit);
  }

  @Test
  void itsSpanFileOpensWhole() {
    Path file = release.resolve("spans.jsonl");
    Spans stored = Spans.read(file);

    Result converted = command("convert", file, "--to", "otlp", "-o", "-");
    Result report = command("report", file);

    assertThat(converted.stderr() + report.stderr()).isEmpty();
    assertThat(stored).hasSizeGreaterThan(20);
    assertThat(content(Spans.parse(converted.stdout()))).isEqualTo(content(stored));
    assertThat(report.stdout()).contains(stored.size() + " spans", "saxpy", "CountDigits");
  }

  @Test
  void theSameProgramsGiveItsSpansAndMetrics() {
    Set<String> spans = new TreeSet<>();
    Set<String> metrics = new TreeSet<>();
    for (Class<?> demo : List.of(Saxpy.class, Fallback.class)) {
      Result result = Jvm.app(Jdk.JDK17, demo).withMetrics().run().assertSuccess();
      spans.addAll(shapes(result.spans()));
      metrics.addAll(shapes(result.folder().resolve("metrics.jsonl")));
    }

    assertThat(spans).containsAll(shapes(Spans.read(release.resolve("spans.jsonl"))));
    assertThat(metrics).containsAll(shapes(release.resolve("metrics.jsonl")));
    assertThat(Metrics.read(release.resolve("metrics.jsonl")).named("gpu.fallbacks").total())
        .isEqualTo(1);
  }

  @Test
  void itsOptionsAreTaken() throws IOException {
    try (HttpReceiver receiver = new HttpReceiver()) {
      String options = String.join(",", lines("options.txt")).replace("RECEIVER", receiver.url());

      Result result = Jvm.app(Jdk.JDK17, Saxpy.class).agentArguments(options).run().assertSuccess();

      assertThat(result.notices()).containsExactly("gpuspan: time on the device, sampled or not");
      assertThat(result.spans().names()).contains("saxpy", "Saxpy.main");
      assertThat(receiver.spans()).hasSameSizeAs(result.spans());
      assertThat(receiver.spans().get(0).resource()).containsEntry("service.name", "shop");
    }
  }

  @Test
  void itsCommandsAndScriptsHaveTheirFlags() throws IOException {
    for (String line : lines("commands.txt")) {
      assertOffers(command(line.split(" ", -1)[0], "--help"), line);
    }
    for (String line : lines("scripts.txt")) {
      Path script = Folders.ROOT.resolve("scripts").resolve(line.split(" ", -1)[0]);
      assertOffers(Child.run(script, "--help").assertSuccess(), line);
    }
  }

  /** Most of these need a vendor's runtime to appear, and the tests of that back end see them. */
  @Test
  void itsNamesAreInTheJar() throws IOException {
    Map<String, String> files = PackagedJar.contents("gpuspan/io/gpuspan/");
    String library =
        files.remove("hooks/linux-" + System.getProperty("os.arch") + "/libgpuspan.so");
    String classes = String.join("", files.values());

    // A class file gives a text's length before it, and C ends one with a zero.
    assertThat(lines("names-java.txt"))
        .filteredOn(name -> !classes.contains("\1\0" + (char) name.length() + name))
        .isEmpty();
    assertThat(lines("names-c.txt")).filteredOn(name -> !library.contains(name + "\0")).isEmpty();
  }

  @Test
  void itsDemosKeepTheirNames() throws IOException {
    for (String name : lines("demos.txt")) {
      assertThat(
              Folders.ROOT.resolve("demo-apps/target/classes/" + name.replace('.', '/') + ".class"))
          .exists();
    }
  }

  private static void assertOffers(Result help, String line) {
    assertThat(help.stdout().split("[^\\w-]+", -1)).contains(line.split(" ", -1));
  }

  private static List<String> content(Spans spans) {
    return spans.stream().map(span -> span.proto().toString() + span.resource()).toList();
  }

  /** Names the spans and their attributes. Pauses and the drivers' files depend on the machine. */
  private static Set<String> shapes(Spans spans) {
    Set<String> shapes = new TreeSet<>();
    for (var span : spans.where(span -> !span.layer().matches("jvm|driver"))) {
      span.attributes().keySet().forEach(key -> shapes.add(span.name() + " " + key));
      span.resource().keySet().forEach(key -> shapes.add("resource " + key));
    }
    return shapes;
  }

  /** Describes each metric by all that a dashboard depends on. */
  private static Set<String> shapes(Path metrics) {
    Set<String> shapes = new TreeSet<>();
    for (String line : Folders.read(metrics).lines().toList()) {
      JsonObject request = JsonParser.parseString(line).getAsJsonObject();
      JsonObject resource = request.getAsJsonArray("resourceMetrics").get(0).getAsJsonObject();
      JsonObject scope = resource.getAsJsonArray("scopeMetrics").get(0).getAsJsonObject();
      for (JsonElement element : scope.getAsJsonArray("metrics")) {
        JsonObject metric = element.getAsJsonObject();
        String kind = metric.has("sum") ? "sum" : metric.has("gauge") ? "gauge" : "histogram";
        JsonObject data = metric.getAsJsonObject(kind);
        JsonObject point = data.getAsJsonArray("dataPoints").get(0).getAsJsonObject();
        List<Object> shape = new ArrayList<>(List.of(metric.get("name"), metric.get("unit"), kind));
        shape.add(data.get("aggregationTemporality"));
        shape.add(data.get("isMonotonic"));
        shape.add(point.get("explicitBounds"));
        for (JsonElement pair : point.getAsJsonArray("attributes")) {
          shapes.add(shape + " " + pair.getAsJsonObject().get("key"));
        }
      }
    }
    assertThat(shapes).isNotEmpty();
    return shapes;
  }

  private List<String> lines(String file) throws IOException {
    List<String> lines = Files.readAllLines(release.resolve(file));
    assertThat(lines).isNotEmpty();
    return lines;
  }

  private static Result command(Object... arguments) {
    return Jvm.command(Jdk.JDK17, arguments).run().assertSuccess();
  }
}
