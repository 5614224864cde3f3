package io.gpuspan.tools.cli;

import io.gpuspan.tools.report.JsonReport;
import io.gpuspan.tools.report.Report;
import io.gpuspan.tools.report.Reporter;
import io.gpuspan.tools.report.TextReport;
import io.gpuspan.tools.report.tables.GroupTable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "report", description = "Shows where the time went, and what to change.")
final class ReportCommand implements Callable<Integer> {
  @Mixin private Inputs inputs = new Inputs();
  @Mixin private TableOptions options = new TableOptions();

  @Option(
      names = "--by",
      paramLabel = "KEY",
      description =
          "Add a table of the GPU's work by request, or by a key of the agent's option by.")
  private @Nullable String by;

  @Override
  public Integer call() throws IOException {
    Reporter reporter =
        new Reporter(
            options.libraries, by == null ? List.of() : List.of(new GroupTable(by.strip())));
    int status = inputs.readInto(reporter);
    Report report = reporter.report();
    options.print(out -> JsonReport.write(report, out), top -> TextReport.of(report, top));
    return status;
  }
}
