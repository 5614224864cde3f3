package io.gpuspan.e2e.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DocsIT {
  private static final Pattern LINK = Pattern.compile("]\\(([^:#)]*)(?:#([^)]+))?\\)");

  static List<Path> pages() throws IOException {
    try (Stream<Path> top = Files.list(Folders.ROOT);
        Stream<Path> docs = Files.walk(Folders.ROOT.resolve("docs"))) {
      return Stream.concat(top, docs).filter(file -> file.toString().endsWith(".md")).toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void eachLinkLeadsToAFileAndItsHeading(Path page) {
    assertThat(LINK.matcher(Folders.read(page)).results())
        .allSatisfy(
            link -> {
              Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
              assertThat(target).exists();
              if (link.group(2) != null) {
                assertThat(anchors(target)).as(link.group()).contains(link.group(2));
              }
            });
  }

  private static Stream<String> anchors(Path page) {
    return Folders.read(page)
        .lines()
        .filter(line -> line.startsWith("#"))
        .map(line -> line.replaceAll("^#+ |[^\\w -]", "").replace(' ', '-'))
        .map(anchor -> anchor.toLowerCase(Locale.ROOT));
  }
}
