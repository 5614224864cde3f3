package io.gpuspan.hooks.record;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A line of the application that calls a GPU binding.
 *
 * @param function the qualified class name, a dot and the method
 * @param line 0 or less when the class has no line numbers
 */
public record CallSite(String function, @Nullable String file, int line) {
  // Written out because linking a record's generated methods would delay the first GPU call.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CallSite site
        && line == site.line
        && function.equals(site.function)
        && Objects.equals(file, site.file);
  }

  @Override
  public int hashCode() {
    return function.hashCode() * 31 + line;
  }
}
