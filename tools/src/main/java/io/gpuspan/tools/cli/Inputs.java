package io.gpuspan.tools.cli;

import io.gpuspan.model.EventSink;
import io.gpuspan.tools.read.Logs;
import io.gpuspan.tools.read.run.Window;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** The arguments that every command which reads traces shares. Use it as a {@code @Mixin}. */
final class Inputs {
  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description =
          "The agent's spans, metrics or flight recorder; the application's spans; a trace from Jaeger or Tempo; or a profile from Nsight Systems, PyTorch, rocprof, roctracer or strace. Plain or gzipped."
              + " Give the files of one run together, or their folder. - is standard input.")
  private List<Path> files = List.of();

  @Option(
      names = "--start",
      paramLabel = "TIME",
      converter = StartTime.class,
      description =
          "When a log without dates began, such as 2025-03-01T14:30:00Z. By default it ends now,"
              + " where Jaeger's search finds it.")
  private @Nullable Instant start;

  @Option(
      names = "--service",
      paramLabel = "NAME",
      description =
          "The service name for other tracers' logs. Default: a profile's own name, or the first file's.")
  private @Nullable String service;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      converter = Moment.class,
      description =
          "Leave out what began before a time, such as 2025-03-01T14:30:00Z, or 15m for that long ago.")
  private @Nullable Instant since;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      converter = Moment.class,
      description = "Leave out what began at that time or later.")
  private @Nullable Instant until;

  List<Path> files() throws IOException {
    return Logs.filesIn(files);
  }

  /**
   * Streams every event into the sink and finishes it, with progress on standard error. Returns the
   * command's status, which is a failure if most of a file was skipped.
   */
  int readInto(EventSink sink) throws IOException {
    Window window = new Window(nanos(since, Long.MIN_VALUE), nanos(until, Long.MAX_VALUE));
    if (window.sinceNs() >= window.untilNs()) {
      throw new IOException("--since must be before --until");
    }
    return new Logs(files(), start, service).readInto(sink, Progress.onStandardError(), window)
        ? ExitCode.OK
        : ExitCode.SOFTWARE;
  }

  private static long nanos(@Nullable Instant time, long otherwise) {
    return time == null ? otherwise : ChronoUnit.NANOS.between(Instant.EPOCH, time);
  }

  static final class Moment implements ITypeConverter<Instant> {
    @Override
    public Instant convert(String text) {
      String time = text.strip();
      return time.matches("\\d{1,4}[smhd]")
          ? Instant.now().minus(Duration.parse((time.endsWith("d") ? "P" : "PT") + time))
          : new StartTime().convert(text);
    }
  }

  static final class StartTime implements ITypeConverter<Instant> {
    private static final Instant LATEST = Instant.parse("2200-01-01T00:00:00Z");

    @Override
    public Instant convert(String text) {
      try {
        var parsed =
            DateTimeFormatter.ISO_DATE_TIME.parseBest(
                text.strip().replace(' ', 'T'), OffsetDateTime::from, LocalDateTime::from);
        Instant time =
            parsed instanceof LocalDateTime local
                ? local.atZone(ZoneId.systemDefault()).toInstant()
                : Instant.from(parsed);
        if (time.isAfter(Instant.EPOCH) && time.isBefore(LATEST)) {
          return time;
        }
        throw new TypeConversionException("'" + text + "' is not between 1970 and 2200");
      } catch (DateTimeParseException e) {
        throw new TypeConversionException(
            "'" + text + "' is not a time such as 2025-03-01T14:30:00Z (or without Z, local time)");
      }
    }
  }
}
