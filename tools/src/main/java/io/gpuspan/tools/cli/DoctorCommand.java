package io.gpuspan.tools.cli;

import io.gpuspan.tools.doctor.Doctor;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(name = "doctor", description = "Shows what can be traced here, and how to fix the rest.")
final class DoctorCommand implements Callable<Integer> {
  @Option(
      names = "--endpoint",
      paramLabel = "URL",
      converter = SendCommand.Endpoint.class,
      description = "Also checks this OTLP receiver, with an export that holds no spans.")
  private @Nullable String endpoint;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      converter = Seconds.class,
      description = "How long each GPU API has to answer. Default: 60.")
  private Duration timeout = Duration.ofSeconds(60);

  // How the doctor calls itself in a child JVM.
  @Option(names = "--probe", hidden = true)
  private @Nullable String probe;

  @Option(names = "--findings", hidden = true)
  private @Nullable Path findings;

  @Override
  public Integer call() throws IOException, InterruptedException, URISyntaxException {
    if (probe != null && findings != null) {
      Doctor.probe(probe, findings);
      return ExitCode.OK;
    }
    Path jar = Path.of(getClass().getProtectionDomain().getCodeSource().getLocation().toURI());
    return new Doctor(System.out).examine(jar, endpoint, timeout) ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  static final class Seconds implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      if (!text.matches("[1-9]\\d{0,4}s?")) {
        throw new TypeConversionException("expected seconds from 1 to 99999");
      }
      return Duration.ofSeconds(Long.parseLong(text.replace("s", "")));
    }
  }
}
