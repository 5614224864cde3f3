package io.gpuspan.e2e.tracers;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.gpuspan.e2e.ReportJson;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Whom the agent says that a run's kernels were for. */
final class Launches {
  private Launches() {}

  /** Returns the launches in each row of {@code report --by}. */
  static Map<String, Integer> by(String key, Result run) {
    Map<String, Integer> launches = new HashMap<>();
    for (JsonObject row : ReportJson.of("--by", key, run.spansFile()).rows("groups")) {
      launches.put(row.get("name").getAsString(), row.get("launches").getAsInt());
    }
    launches.values().removeIf(count -> count == 0);
    return launches;
  }

  /** Fails unless the kernels are just those that {@link Work} has printed, under those spans. */
  static void assertJoined(Result run, int count) {
    List<String> kernels =
        run.spans().layer("device").operation("launch").stream().map(Launches::describe).toList();
    assertThat(kernels)
        .as("%s", run)
        .hasSize(count)
        .containsExactlyInAnyOrderElementsOf(run.stdout().lines().toList());
  }

  private static String describe(Span kernel) {
    String parent = kernel.root().parentId();
    return kernel.numbers("gpu.kernel.grid_size").get(0)
        + " "
        + (parent.isEmpty() ? Work.NO_SPAN : kernel.traceId() + "-" + parent);
  }
}
