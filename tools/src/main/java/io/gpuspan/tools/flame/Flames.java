package io.gpuspan.tools.flame;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * An input's flame graph, or the reason why it has none.
 *
 * @param source what the times are of: "profile", "spans" or "metrics"
 * @param startNs when the input's work began, since the epoch; 0 with {@code endNs} if not known
 */
public record Flames(
    FlameTree tree, String source, long startNs, long endNs, @Nullable String refusal) {

  static Flames refused(String cause) {
    return new Flames(new FlameTree(), "", 0, 0, "there is no flame graph, because " + cause);
  }

  public Flames orFail() throws IOException {
    if (refusal != null) {
      throw new IOException(refusal);
    }
    return this;
  }
}
