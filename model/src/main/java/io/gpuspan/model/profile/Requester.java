package io.gpuspan.model.profile;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Whom some work was done for.
 *
 * @param request the name of the application's request, or null outside any
 * @param keys the values of those keys of the option {@code by} that had one
 */
public record Requester(@Nullable String request, Map<String, String> keys) {
  /** Stands for the names and values that came after a limit was reached. */
  public static final String OTHERS = "(others)";

  /** The name of a request whose span did not reveal it. */
  public static final String UNNAMED = "(unnamed)";

  public static final Requester NOBODY = new Requester(null, Map.of());
}
