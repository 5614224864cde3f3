package io.gpuspan.tools.cli;

import io.gpuspan.model.EventSink;
import io.gpuspan.tools.html.HtmlWriter;
import io.gpuspan.tools.write.FoldedWriter;
import io.gpuspan.tools.write.OtlpWriter;
import io.gpuspan.tools.write.PerfettoWriter;
import io.gpuspan.tools.write.PprofWriter;
import io.gpuspan.tools.write.RocprofCsvWriter;
import io.gpuspan.tools.write.RoctracerWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(name = "convert", description = "Writes traces and logs in another format.")
final class ConvertCommand implements Callable<Integer> {
  enum Target {
    OTLP,
    HTML,
    PERFETTO,
    CSV,
    TEXT,
    FOLDED,
    PPROF;

    EventSink writer(OutputStream out) throws IOException {
      return switch (this) {
        case OTLP -> new OtlpWriter(out);
        case HTML -> new HtmlWriter(out);
        case PERFETTO -> new PerfettoWriter(out);
        case CSV -> new RocprofCsvWriter(out);
        case TEXT -> new RoctracerWriter(out);
        case FOLDED -> new FoldedWriter(out);
        case PPROF -> new PprofWriter(out);
      };
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static final class TargetName implements ITypeConverter<Target> {
    @Override
    public Target convert(String text) {
      for (Target target : Target.values()) {
        if (target.name().equalsIgnoreCase(text)) {
          return target;
        }
      }
      throw new TypeConversionException("'" + text + "' is none of " + List.of(Target.values()));
    }
  }

  @Mixin private Inputs inputs = new Inputs();

  @Option(
      names = "--to",
      required = true,
      paramLabel = "FORMAT",
      converter = TargetName.class,
      description = "One of ${COMPLETION-CANDIDATES}.")
  private Target target = Target.OTLP;

  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "OUT",
      description = "The file to write. - is standard output.")
  private Path output = Path.of("-");

  @Override
  public Integer call() throws IOException {
    try (OutputFile file = OutputFile.open(output, inputs.files())) {
      int status = inputs.readInto(target.writer(file.stream()));
      file.commit();
      return status;
    }
  }
}
