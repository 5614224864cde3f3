package io.gpuspan.agent.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuspan.exporter.otlp.Rotation;
import io.gpuspan.exporter.sampling.Sample;
import io.gpuspan.exporter.settings.Settings;
import io.gpuspan.model.Layer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OptionsTest {
  @Test
  void readsEveryOptionAsPeopleTypeIt() throws BadOptionException {
    Options options =
        parse(
            " Service = my shop ,endpoint=HTTP://otel_collector:4318,file=~/t-%p.jsonl,"
                + "metrics_file=m.jsonl,metrics=YES,sample=ratio:0.5,slow=1.5 MS,layers=Java + api,"
                + "include=a*+b?+,exclude=c,flush=2s,buffer=64 MiB,summary,,"
                + "methods=a.B#c() + a.B$C#d,cupti=true,file-size=10m,file-count=3,");
    Settings settings = options.settings("main");

    assertThat(settings.service()).isEqualTo("my shop");
    assertThat(settings.endpoint()).isEqualTo("http://otel_collector:4318");
    assertThat(settings.file())
        .isEqualTo(
            Path.of(
                System.getProperty("user.home"), "t-" + ProcessHandle.current().pid() + ".jsonl"));
    assertThat(settings.metricsFile()).isEqualTo(Path.of("m.jsonl"));
    assertThat(settings.rotation()).isEqualTo(new Rotation(10 << 20, 3));
    assertThat(settings.metrics()).isTrue();
    assertThat(settings.sample()).isEqualTo(Sample.parse("ratio:0.5"));
    assertThat(settings.slow()).isEqualTo(Duration.ofNanos(1_500_000));
    assertThat(settings.layers()).containsExactly(Layer.BATCH, Layer.JAVA, Layer.API);
    assertThat(settings.include()).containsExactly("a*", "b?");
    assertThat(settings.exclude()).containsExactly("c");
    assertThat(settings.flush()).isEqualTo(Duration.ofSeconds(2));
    assertThat(settings.bufferBytes()).isEqualTo(64 << 20);
    assertThat(settings.summary()).isTrue();
    assertThat(options.methods()).containsExactly("a.B#c()", "a.B$C#d");
    assertThat(options.optIn()).containsExactly("cupti");
  }

  @Test
  void anArgumentBeatsAPropertyWhichBeatsAVariable() throws BadOptionException {
    Properties properties = new Properties();
    properties.putAll(Map.of("gpuspan.service", "property", "gpuspan.file", "property"));
    Map<String, String> variables =
        Map.of("GPUSPAN_FILE", "variable", "GPUSPAN_METRICS_FILE", "variable", "GPUSPAN_SLOW", "");

    Settings settings = new Options("service=argument", properties, variables).settings("main");

    assertThat(settings.service()).isEqualTo("argument");
    assertThat(settings.file()).hasToString("property");
    assertThat(settings.metricsFile()).hasToString("variable");
    assertThat(settings.slow()).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "endpiont=x,endpoint",
    "sampling=all,sample",
    "layer=api,layers",
    "service.name=x,service",
    "metricsfile=x,metrics-file",
    "flush:1s,flush"
  })
  void namesTheNearestKey(String argument, String nearest) {
    assertThatThrownBy(() -> parse(argument))
        .hasMessageContainingAll("'" + argument + "'", "nearest key is '" + nearest + "'");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "file=",
        "endpoint=localhost:4318",
        "sample=ratio:2",
        "slow=5",
        "flush=0s",
        "flush=-1s",
        "file-size=0",
        "file-count=0",
        "file-count=2.5",
        "buffer=1k",
        "buffer=99999999999999999999g",
        "layers=java+gpu",
        "summary=perhaps",
        "prometheus=",
        "prometheus=0",
        "prometheus=65536",
        "prometheus=localhost",
        "prometheus=::1:9464",
        "prometheus=http://localhost:9464",
        "by=",
        "by=tenant+request",
        "by=a+b+c+d+e+f+g+h+i",
        "methods=",
        "libraries=+"
      })
  void namesABadValueAndTheValidForms(String argument) {
    String key = argument.substring(0, argument.indexOf('='));

    assertThatThrownBy(() -> parse(argument))
        .hasMessageStartingWith("bad argument '" + argument + "': " + key + " takes ");
  }

  @ParameterizedTest
  @CsvSource({
    "prometheus=9000, , , 127.0.0.1:9000, false",
    "prometheus=:9000, , , 127.0.0.1:9000, false",
    "prometheus=0.0.0.0:9464, otlp, , 0.0.0.0:9464, false",
    "prometheus=[::1]:9000, prometheus, , [::1]:9000, false",
    "prometheus=9464, prometheus, , 127.0.0.1:9464, true",
    ", 'otlp, Prometheus', , 127.0.0.1:9464, true",
    ", prometheus, ::, [::]:9464, true"
  })
  void theOptionOrElseTheStandardSettingsSayWhereToServe(
      String argument, String exporters, String host, String address, boolean isStandard)
      throws BadOptionException {
    Map<String, String> variables =
        Map.of(
            "OTEL_METRICS_EXPORTER", exporters == null ? "" : exporters,
            "OTEL_EXPORTER_PROMETHEUS_HOST", host == null ? "" : host);
    Settings settings = new Options(argument, new Properties(), variables).settings("main");

    assertThat(settings.prometheus()).hasToString(address);
    assertThat(settings.prometheus().isStandard()).isEqualTo(isStandard);
  }

  @Test
  void namesTheVariableThatIsBad() {
    assertThatThrownBy(() -> new Options(null, new Properties(), Map.of("GPUSPAN_SLOW", "soon")))
        .hasMessageContaining("variable 'GPUSPAN_SLOW=soon'");
  }

  @Test
  void anyTextIsEitherReadOrRefusedByName() {
    Random random = new Random(1);
    List<Option> options = List.of(Option.values());
    String alphabet = "01.9:+#$%p~/ msgé\0-rate";
    for (int i = 0; i < 5000; i++) {
      StringBuilder text = new StringBuilder();
      text.append(options.get(i % options.size()).key()).append('=');
      random
          .ints(random.nextInt(6), 0, alphabet.length())
          .forEach(at -> text.append(alphabet.charAt(at)));
      try {
        assertThat(parse(text.toString()).settings("main").bufferBytes()).isPositive();
      } catch (BadOptionException e) {
        assertThat(e).hasMessageContaining(text.toString().strip());
      }
    }
  }

  @Test
  void theDocsHoldTheTable() throws IOException {
    assertThat(Files.readString(Path.of("../docs/options.md"))).contains(Option.markdown());
  }

  private static Options parse(String text) throws BadOptionException {
    return new Options(text, new Properties(), Map.of());
  }
}
