package io.gpuspan.tools.cli;

import io.gpuspan.tools.compare.Comparison;
import io.gpuspan.tools.compare.ComparisonWriter;
import io.gpuspan.tools.compare.Run;
import io.gpuspan.tools.compare.Threshold;
import io.gpuspan.tools.html.DifferencePage;
import io.gpuspan.tools.read.Logs;
import io.gpuspan.tools.read.input.UnusableLogException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

@Command(
    name = "compare",
    description = "Shows what changed between two runs, and can fail a CI job.")
final class CompareCommand implements Callable<Integer> {
  private static final int REGRESSION = 3;
  private static final int IN_DOUBT = 4;

  @Parameters(
      index = "0",
      paramLabel = "BEFORE",
      description = "Any file that report reads, or a folder with the files of one release.")
  private Path before = Path.of("");

  @Parameters(index = "1", paramLabel = "AFTER", description = "The same for the other release.")
  private Path after = Path.of("");

  @Option(
      names = "--threshold",
      paramLabel = "PERCENT",
      converter = Share.class,
      description =
          "Exit with status 3 if a request, kernel or line is really slower by more than this, or with 4 if that is in doubt.")
  private @Nullable Double threshold;

  @Option(
      names = "--flames",
      paramLabel = "OUT.html",
      description = "Also write a page with a flame graph of the difference.")
  private @Nullable Path flames;

  private final DifferencePage difference = new DifferencePage();
  private boolean skippedMostOfAFile;

  @Option(
      names = "--length-ratio",
      paramLabel = "RATIO",
      converter = Ratio.class,
      description =
          "How many times as much work the later run was given. Default: by the requests, or else 1.")
  private @Nullable Double lengthRatio;

  @Mixin private TableOptions options = new TableOptions();

  @Override
  public Integer call() throws IOException {
    Comparison comparison = new Comparison(read(before), read(after), threshold, lengthRatio);
    Threshold result = threshold == null ? null : Threshold.check(comparison, threshold);
    options.print(
        out -> ComparisonWriter.json(comparison, result, out),
        top -> ComparisonWriter.text(comparison, result, top));
    if (flames != null) {
      try (OutputFile file = OutputFile.open(flames, Logs.filesIn(List.of(before, after)))) {
        difference.write(comparison.scale(), file.stream());
        file.commit();
      }
    }
    // What is missing from the earlier run would pass for a regression.
    if (result != null && !result.regressions().isEmpty() && !skippedMostOfAFile) {
      return REGRESSION;
    }
    if (result != null && result.obstacle() != null) {
      throw new IOException("the threshold cannot be checked: " + result.obstacle());
    }
    if (skippedMostOfAFile) {
      return ExitCode.SOFTWARE;
    }
    return result == null || result.doubts().isEmpty() ? ExitCode.OK : IN_DOUBT;
  }

  private Run read(Path side) throws IOException {
    Run run = new Run(side.toString(), options.libraries);
    if (flames != null) {
      difference.add(side, run.sink());
    }
    try {
      skippedMostOfAFile |=
          !new Logs(Logs.filesIn(List.of(side)), null, null)
              .readInto(run.sink(), Progress.onStandardError());
    } catch (UnusableLogException e) {
      String message = String.valueOf(e.getMessage());
      throw message.startsWith(side.toString()) ? e : new IOException(side + ": " + message, e);
    }
    return run.finish();
  }

  static final class Ratio implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      if (!text.matches("\\d{1,6}(\\.\\d{1,6})?") || Double.parseDouble(text) == 0) {
        throw new TypeConversionException(
            "'" + text + "' is not a ratio above 0, such as 2 or 0.5");
      }
      return Double.valueOf(text);
    }
  }

  static final class Share implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      if (!text.strip().matches("\\d{1,6}(\\.\\d{1,6})? ?%?")) {
        throw new TypeConversionException("'" + text + "' is not a percentage such as 10 or 2.5");
      }
      return Double.parseDouble(text.replace("%", "")) / 100;
    }
  }
}
