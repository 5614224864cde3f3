package io.gpuspan.e2e.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The rules of docs/architecture.md that are finer than Maven's modules can enforce. */
class LayoutIT {
  private static final Pattern OWN_PACKAGE = Pattern.compile("io/gpuspan/([a-z/]+)/[A-Z]");
  private static final Map<String, String> CLASSES = new TreeMap<>();
  private static final Map<String, Set<String>> USES = new TreeMap<>();

  @BeforeAll
  static void readTheClasses() throws IOException {
    CLASSES.putAll(PackagedJar.contents("gpuspan/io/gpuspan/"));
    CLASSES.keySet().removeIf(name -> !name.endsWith(".classdata"));
    CLASSES.forEach((name, bytes) -> note(USES, folder(name), OWN_PACKAGE, bytes));
    assertThat(USES.get("agent")).contains("exporter/drain", "hooks");
    assertThat(USES).containsKey("tools/cli");
  }

  @Test
  void nothingInsideTheApplicationUsesTheTools() {
    USES.forEach(
        (user, used) -> {
          if (!user.startsWith("tools")) {
            assertThat(used).as(user).noneMatch(name -> name.startsWith("tools"));
          }
        });
  }

  @Test
  void theToolsUseOnlyTheModelTheEncodersAndTheRecordReader() {
    USES.forEach(
        (user, used) -> {
          if (user.startsWith("tools")) {
            assertThat(used)
                .as(user)
                .allMatch(
                    name ->
                        name.matches("(tools|model|shaded).*|exporter/otlp|hooks/(record|flight)"));
          }
        });
  }

  @Test
  void javaPackagesFormNoCircle() {
    assertNoCircle(USES);
  }

  @Test
  void oneAdapterUsesTheInternalsOfTheSdk() {
    Pattern internal = Pattern.compile("shaded/otel/[a-z/]*internal/");
    assertThat(CLASSES.keySet())
        .filteredOn(name -> internal.matcher(CLASSES.get(name)).find())
        .containsExactly("exporter/otlp/SdkInternals.classdata");
  }

  @Test
  void nativeFoldersFormNoCircle() throws IOException {
    Map<String, Set<String>> uses =
        nativeUses(file -> folder(file).replaceFirst("(?<=rocm)/.*", ""), "((?:backends/)?\\w+)/");
    assertThat(uses.get("record")).containsExactly("flight", "tables");
    assertThat(uses.get("flight")).containsExactly("tables");
    assertNoCircle(uses);
  }

  /** A source and its header count as one. */
  @Test
  void nativeFilesFormNoCircle() throws IOException {
    Map<String, Set<String>> uses =
        nativeUses(file -> file.replaceFirst("\\.\\w+$", ""), "([\\w/]+)\\.h\"");
    assertThat(uses.get("calls/trace")).contains("calls/append");
    assertNoCircle(uses);
  }

  private static Map<String, Set<String>> nativeUses(UnaryOperator<String> partOf, String included)
      throws IOException {
    Path root = Folders.ROOT.resolve("native-hooks/src/main/c");
    Pattern include = Pattern.compile("#include \"" + included);
    Map<String, Set<String>> uses = new TreeMap<>();
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        note(uses, partOf.apply(root.relativize(file).toString()), include, Files.readString(file));
      }
    }
    return uses;
  }

  private static void note(Map<String, Set<String>> uses, String user, Pattern use, String text) {
    List<MatchResult> found = use.matcher(text).results().toList();
    Set<String> used = uses.computeIfAbsent(user, unused -> new TreeSet<>());
    found.forEach(match -> used.add(match.group(1)));
    used.remove(user);
  }

  /** Takes away what uses nothing that is left, until only circles could remain. */
  private static void assertNoCircle(Map<String, Set<String>> uses) {
    Map<String, Set<String>> left = new TreeMap<>(uses);
    while (left.values().removeIf(used -> used.stream().noneMatch(left::containsKey))) {}
    assertThat(left).isEmpty();
  }

  private static String folder(String path) {
    return path.substring(0, path.lastIndexOf('/'));
  }
}
