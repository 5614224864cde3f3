package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.settings.Settings;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Notices;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Keeps a run in which no GPU call is seen from looking as if the agent had not loaded. */
final class Silence {
  private Silence() {}

  /** Gives the commands an empty file to explain, while the application is still running. */
  static void createFile(@Nullable Path file) {
    try {
      if (file != null) {
        boolean unused = file.toFile().createNewFile();
      }
    } catch (IOException | SecurityException e) {
      // The first write names the cause, if it still holds then.
    }
  }

  /**
   * Tells a user who is waiting for a file or a table why it is empty. Other JVMs stay quiet, since
   * the agent is often given to all that run in a container.
   *
   * @param mayHaveQueried whether the process has loaded a GPU runtime or binding
   */
  static void explain(Settings settings, boolean mayHaveQueried) {
    if (settings.file() == null && settings.metricsFile() == null && !settings.summary()) {
      return;
    }
    StringBuilder line = new StringBuilder("no GPU call was seen");
    line.append(mayHaveQueried ? ", apart from any queries" : "")
        .append(". Check that the application is set to use a GPU, in this process and through")
        .append(" OpenCL, HIP or CUDA. To see what can be traced here, run")
        .append(" java -jar gpuspan-agent.jar doctor");
    if (settings.layers().size() < Layer.values().length) {
      line.append(", and try without the option layers");
    }
    Notices.say(line.toString());
  }
}
