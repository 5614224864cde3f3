package io.gpuspan.e2e.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the commands say of input that is mostly unusable, huge, or has hidden characters. */
class UnusualInputIT {
  private static final String HEADER = "Index,KernelName,BeginNs,EndNs\n";
  private static final String ROW = "0,blur,90000003000,90000008000\n";

  @TempDir Path folder;

  private Path file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  private static Result command(Object... arguments) {
    return Jvm.command(Jdk.JDK17, arguments).run();
  }

  @Test
  void skippingMostOfAFileFailsEachCommand() throws IOException {
    Path good = file("good.csv", HEADER + ROW);
    Path bad = file("bad.csv", HEADER + ROW + "1,blur,soon,later\n".repeat(2));
    String note = "Most of bad.csv was skipped: 2 of 3 records could not be read.";

    assertThat(command("report", bad).assertExit(1).stdout()).contains("blur", note);
    assertThat(command("convert", bad, "--to", "csv", "-o", "-").assertExit(1).stderr())
        .contains(note);
    assertThat(command("compare", good, bad).assertExit(1).stdout()).contains(note);
    assertThat(command("compare", bad, good, "--threshold", "10").assertExit(1).stderr())
        .contains("the threshold cannot be checked");
  }

  @Test
  void aLineOfMillionsOfSpansFitsASmallHeap() throws IOException {
    Path spans =
        file(
            "a.jsonl",
            "{\"resourceSpans\":[{\"scopeSpans\":[{\"spans\":[{}"
                + ",{}".repeat(5_000_000)
                + "]}]}]}\n");

    assertThat(
            Jvm.command(Jdk.JDK17, "report", spans).flags("-Xmx256m").run().assertExit(1).stderr())
        .contains("5,000,001 of 5,000,001 records");
    assertThat(
            Jvm.command(Jdk.JDK17, "report", spans).flags("-Xmx32m").run().assertExit(1).stderr())
        .startsWith("gpuspan: out of memory")
        .hasLineCount(1);
  }

  @Test
  void hiddenCharactersNeverReachTheTerminal() throws IOException {
    List<String> hidden =
        List.of(0x202e, 0x2066, 0x200b, 0x9b, 0x3164, 0xe0041).stream()
            .map(Character::toString)
            .toList();
    String name = "blur" + String.join("", hidden) + "gpj";
    Path log = file("run.csv", HEADER + ROW.replace("blur", name) + "1,k,2," + name + "\n");

    for (String words :
        List.of(
            "report",
            "report --json",
            "compare " + log,
            "otlp",
            "html",
            "perfetto",
            "csv",
            "text",
            "folded")) {
      String line = words.matches("(report|compare).*") ? words : "convert -o - --to " + words;
      Result result =
          Jvm.command(Jdk.JDK17, (Object[]) (line + " " + log).split(" ", -1))
              .flags("-Dfile.encoding=UTF-8")
              .run()
              .assertSuccess();

      assertThat(result.stdout()).as(words).contains("gpj").doesNotContain(hidden);
      assertThat(result.stderr()).as(words).contains("gpj").doesNotContain(hidden);
    }
  }
}
