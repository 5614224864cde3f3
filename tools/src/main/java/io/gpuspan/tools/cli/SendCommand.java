package io.gpuspan.tools.cli;

import io.gpuspan.tools.write.OtlpSender;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(name = "send", description = "Replays traces and logs into Jaeger or any OTLP receiver.")
final class SendCommand implements Callable<Integer> {
  @Mixin private Inputs inputs = new Inputs();

  @Option(
      names = "--endpoint",
      required = true,
      paramLabel = "URL",
      converter = Endpoint.class,
      description =
          "The OTLP base URL, such as http://localhost:4318. The standard OTEL_EXPORTER_OTLP_*"
              + " variables set the protocol, headers, certificates and timeout.")
  private String endpoint = "";

  @Override
  public Integer call() throws IOException {
    OtlpSender sender = new OtlpSender(endpoint);
    int status = inputs.readInto(sender);
    System.out.printf(
        Locale.ROOT, "Sent %,d span%s.%n", sender.sent(), sender.sent() == 1 ? "" : "s");
    return status;
  }

  static final class Endpoint implements ITypeConverter<String> {
    @Override
    public String convert(String text) {
      if (!isWebAddress(text.strip())) {
        throw new TypeConversionException("expected a URL such as http://localhost:4318");
      }
      return text.strip();
    }

    private static boolean isWebAddress(String text) {
      try {
        URI url = new URI(text);
        return text.matches("https?://.*") && url.getAuthority() != null && url.getPort() < 65_536;
      } catch (URISyntaxException e) {
        return false;
      }
    }
  }
}
