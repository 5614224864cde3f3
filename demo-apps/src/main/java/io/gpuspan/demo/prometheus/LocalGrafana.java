package io.gpuspan.demo.prometheus;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts Grafana's container, on loopback and with the dashboard. The tests have no Grafana. */
final class LocalGrafana {
  private static final String IMAGE = "grafana/grafana:12.3.0";

  /** It needs no login, and asks nothing of the internet. */
  private static final List<String> SETTINGS =
      List.of(
          "SERVER_HTTP_ADDR=127.0.0.1",
          "AUTH_ANONYMOUS_ENABLED=true",
          "SECURITY_DISABLE_INITIAL_ADMIN_CREATION=true",
          "SECURITY_DISABLE_GRAVATAR=true",
          "ANALYTICS_REPORTING_ENABLED=false",
          "ANALYTICS_CHECK_FOR_UPDATES=false",
          "ANALYTICS_CHECK_FOR_PLUGIN_UPDATES=false",
          "NEWS_NEWS_FEED_ENABLED=false",
          "PLUGINS_PREINSTALL_DISABLED=true",
          "PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED=true",
          "DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH=/gpuspan.json");

  private static final String DATA_SOURCE =
      """
      apiVersion: 1
      datasources:
        - {name: Prometheus, type: prometheus, access: proxy, isDefault: true, url: "%s",
           jsonData: {timeInterval: 1s}}
      """;

  private LocalGrafana() {}

  /** It shares the host's network, since Prometheus listens on loopback. */
  static Process start(String docker, int port, String prometheus, Path dashboard, Path folder)
      throws IOException {
    Path source =
        Files.writeString(folder.resolve("datasource.yml"), DATA_SOURCE.formatted(prometheus));
    List<String> command = new ArrayList<>(List.of(docker, "run", "--rm", "--network=host"));
    command.add("--env=GF_SERVER_HTTP_PORT=" + port);
    SETTINGS.forEach(setting -> command.add("--env=GF_" + setting));
    command.add(volume(source, "/etc/grafana/provisioning/datasources/gpuspan.yml"));
    command.add(volume(dashboard, "/gpuspan.json"));
    command.add(IMAGE);
    return new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("grafana.log").toFile())
        .start();
  }

  private static String volume(Path file, String inside) {
    return "--volume=" + file.toAbsolutePath() + ":" + inside + ":ro";
  }
}
