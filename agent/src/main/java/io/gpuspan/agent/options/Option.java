package io.gpuspan.agent.options;

import java.util.Locale;

/** Every option: its valid forms, its default and its meaning, as users read them. */
public enum Option {
  SERVICE(
      "a name",
      "the application's own, or else the jar or main class; `spark-executor` on Spark",
      "The `service.name` of spans and metrics."),
  ENDPOINT(
      "a URL such as `http://localhost:4318`",
      "the OpenTelemetry SDK's: OTLP/HTTP on port 4318",
      "The base URL of the OTLP receiver."),
  FILE(
      "a path; `%p` is the process id",
      "none",
      "Writes spans, requests and the profile as OTLP JSON lines. Nothing goes to the network unless an"
          + " endpoint is also set."),
  METRICS_FILE(
      "a path; `%p` is the process id",
      "none", "Writes metrics as OTLP JSON lines. Like `file`, it turns the default endpoint off."),
  FILE_SIZE(
      "a size from `1k` to `1024g`",
      "no limit",
      "Rotates `file` and `metrics-file` before they grow past this size."),
  FILE_COUNT(
      "a number from `1` to `1000`",
      "`5`",
      "How many files rotation keeps of each, counting the one that is being written."),
  METRICS(
      "`true` or `false`", "`false`", "Sends metrics to the endpoint. Jaeger does not take them."),
  PROMETHEUS(
      "a port on loopback such as `9464`, or `HOST:PORT` such as `0.0.0.0:9464` or `[::1]:9464`",
      "none",
      "Serves the metrics at `/metrics`, for Prometheus to scrape."),
  SAMPLE(
      "`auto`, `all`, `off`, `ratio:0.1`, `auto:0.1` or `rate:50`",
      "`auto`, a rate limit",
      "Which traces get GPU spans. A rate is in traces a second. Metrics count all work."),
  SLOW(
      "a duration such as `5ms`",
      "none",
      "Always keeps work with a device operation, queue wait or blocking call at least this long."),
  STALL(
      "a duration such as `30s`, or `off`",
      "`10s`",
      "Reports a call or device operation that has not finished after this long."),
  RECORDER(
      "a path, in which `%p` is the process id; or `off`",
      "a private file, removed at a clean exit",
      "The flight recorder's file, which outlives a crash. A named one stays after the exit."),
  LAYERS("any of `java+api+device+driver+jvm+range`", "all", "The layers that get spans."),
  INCLUDE("globs such as `blur*+gemm?`", "all", "Traces only kernels with a matching name."),
  EXCLUDE("globs such as `blur*+gemm?`", "none", "Leaves out kernels with a matching name."),
  BY(
      "up to 8 keys other than `request`, such as `tenant+model`",
      "none",
      "Baggage keys or span attributes to count GPU work by, beside the request's name."),
  FLUSH("a duration such as `100ms`", "`500ms`", "How often finished work is handed on."),
  BUFFER(
      "a size from `1m` to `4g`",
      "`64m`; `256m` with `sample=all`",
      "The cap on memory for records and spans that are not exported yet."),
  SUMMARY("`true` or `false`", "`false`", "Prints the per-kernel table to stderr at exit."),
  METHODS(
      "a list such as `com.acme.Model#predict+com.acme.gpu.*#run*`",
      "none",
      "Gives these Java methods a span, with the native GPU work they cause beneath it."),
  LIBRARIES(
      "a list such as `com.acme.gpu+com.acme.Cl#launch`",
      "none",
      "Packages, classes or methods whose lines are not yours, beside the built-in ones."),
  EMIT_RANGES(
      "`true` or `false`",
      "`false`",
      "Gives the vendor's profiler an NVTX or ROCTx range for each Java call."),
  CUPTI(
      "`true` or `false`",
      "`false`",
      "Traces CUDA through NVIDIA's CUPTI, for exact times and a graph's nodes.");

  private final String key = name().toLowerCase(Locale.ROOT).replace('_', '-');
  private final String forms;
  private final String byDefault;
  private final String meaning;

  Option(String forms, String byDefault, String meaning) {
    this.forms = forms;
    this.byDefault = byDefault;
    this.meaning = meaning;
  }

  /** Returns the name in an agent argument. */
  public String key() {
    return key;
  }

  String property() {
    return "gpuspan." + key();
  }

  String variable() {
    return "GPUSPAN_" + name();
  }

  String plainForms() {
    return forms.replace("`", "");
  }

  /** Describes all options for a terminal. */
  public static String help() {
    StringBuilder text = new StringBuilder();
    for (Option option : values()) {
      text.append(String.format("  %-13s %s%n", option.key(), option.meaning));
      text.append(
          String.format("%16sTakes %s. Default: %s.%n", "", option.forms, option.byDefault));
    }
    return text.toString().replace("`", "");
  }

  /** Returns the table in docs/options.md. */
  static String markdown() {
    StringBuilder text =
        new StringBuilder("| Key | Meaning | Value | Default |\n|---|---|---|---|\n");
    for (Option option : values()) {
      text.append(
          String.join(
              " | ", "| `" + option.key + "`", option.meaning, option.forms, option.byDefault));
      text.append(" |\n");
    }
    return text.toString();
  }
}
