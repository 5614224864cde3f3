package io.gpuspan.demo.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.demo.prometheus.Dashboard.Panel;
import io.gpuspan.demo.prometheus.Dashboard.Target;
import io.gpuspan.demo.prometheus.LocalPrometheus.Sample;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Has Prometheus scrape a service, prints what the dashboard's panels get, and hangs the service
 * until the alert fires. It runs in the project's root. Arguments: {@code PROMETHEUS JAR FOLDER
 * [DOCKER]}.
 */
public final class Tour {
  private static final Path RULES = Path.of("alerts/gpuspan.rules.yml");
  private static final Path DASHBOARD = Path.of("dashboards/gpuspan.json");
  private static final long PATIENCE_NS = TimeUnit.MINUTES.toNanos(2);

  private Tour() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Runtime.getRuntime().addShutdownHook(new Thread(Tour::stopChildren));
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    Path folder = Path.of(args[2]);
    int port = LocalPrometheus.freePort();
    Process service = startService(args[1], port, folder);
    var prometheus = new LocalPrometheus(Path.of(args[0]), RULES, folder, "127.0.0.1:" + port);

    say("Waiting for Prometheus to scrape it a few times");
    await(prometheus, "count_over_time(gpu_errors_total[1m]) > 3", service);
    printPanels(prometheus);
    System.out.println("\nMetrics:    http://127.0.0.1:" + port + "/metrics");
    System.out.println("Prometheus: " + prometheus.url());
    if (args.length > 3) {
      int ui = LocalPrometheus.freePort();
      LocalGrafana.start(args[3], ui, prometheus.url(), DASHBOARD, folder);
      System.out.println("Grafana:    http://127.0.0.1:" + ui + ", once Docker has started it");
      System.out.println("            Its log is " + folder.resolve("grafana.log"));
    } else {
      System.out.println("Grafana:    add that data source, and import " + DASHBOARD);
    }
    System.out.println("The dashboard's queries are tested, but it has not been run in Grafana.");

    say("Press Enter to hang the service");
    input.readLine();
    service.getOutputStream().write('\n');
    service.getOutputStream().flush();
    String stall = "ALERTS{alertname='GpuStall', alertstate='firing'}";
    System.out.println("Alert:      " + await(prometheus, stall, service).get(0).metric());
    say("Press Enter to stop");
    input.readLine();
  }

  private static Process startService(String jar, int port, Path folder) throws IOException {
    String options = "prometheus=%d,by=tenant,stall=2s,file=%s/gpu.jsonl".formatted(port, folder);
    String agent = "-javaagent:" + jar + "=" + options;
    String main = "io.gpuspan.demo.TenantService";
    say("Running: java " + agent + " " + main);
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            agent,
            "--enable-native-access=ALL-UNNAMED",
            "-Ddemo.file=" + folder.resolve("application.jsonl"),
            "-cp",
            System.getProperty("java.class.path"),
            main)
        .redirectOutput(ProcessBuilder.Redirect.INHERIT)
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  private static void printPanels(LocalPrometheus prometheus) throws IOException {
    for (Panel panel : Dashboard.read(DASHBOARD).graphs()) {
      System.out.println(panel.title());
      for (Target target : panel.targets()) {
        List<Sample> samples = prometheus.query(target.expr());
        for (Sample sample : samples) {
          System.out.printf("%12.3g  %s%n", sample.number(), target.legend(sample.metric()));
        }
        if (samples.isEmpty()) {
          System.out.printf("%12s%n", "none");
        }
      }
    }
  }

  private static List<Sample> await(LocalPrometheus prometheus, String query, Process service)
      throws InterruptedException {
    for (long start = System.nanoTime(); System.nanoTime() - start < PATIENCE_NS; ) {
      List<Sample> samples = prometheus.query(query);
      if (!samples.isEmpty()) {
        return samples;
      }
      if (service.waitFor(200, TimeUnit.MILLISECONDS)) {
        break;
      }
    }
    throw new IllegalStateException("Prometheus has nothing for " + query);
  }

  private static void say(String step) {
    System.err.println("==> " + step);
  }

  /** Docker's client passes SIGTERM on to the container. */
  private static void stopChildren() {
    List<ProcessHandle> children = ProcessHandle.current().children().toList();
    children.forEach(ProcessHandle::destroy);
    for (ProcessHandle child : children) {
      child.onExit().completeOnTimeout(child, 10, TimeUnit.SECONDS).join().destroyForcibly();
    }
  }
}
