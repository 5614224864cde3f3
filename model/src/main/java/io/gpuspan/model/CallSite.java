package io.gpuspan.model;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A line of the application that calls a GPU binding.
 *
 * @param function the qualified class name, a dot and the method
 * @param line 0 or less when the class has no line numbers
 */
public record CallSite(String function, @Nullable String file, int line) {
  /** The counterpart of {@link #fields}. Returns null for any other text. */
  public static @Nullable CallSite ofFields(List<String> fields) {
    try {
      return fields.size() < 4 || fields.get(1).isEmpty()
          ? null
          : new CallSite(
              fields.get(1),
              fields.get(2).isEmpty() ? null : fields.get(2),
              Integer.parseInt(fields.get(3)));
    } catch (NumberFormatException noSite) {
      return null;
    }
  }

  /** Returns its line in a stack trace. */
  public String frame() {
    return "\tat " + function + "(" + (file == null ? "Unknown Source" : location()) + ")";
  }

  /** Returns the short form, such as {@code Scorer.java:41}. */
  public String location() {
    return (file != null ? file : function) + (line > 0 ? ":" + line : "");
  }

  public Attributes.Builder addTo(Attributes.Builder attributes) {
    return attributes
        .put(Keys.CODE_FUNCTION, function)
        .put(Keys.CODE_FILE, file)
        .put(Keys.CODE_LINE, line > 0 ? Long.valueOf(line) : null);
  }

  /** Returns its text in the flight recorder. */
  public String fields() {
    return String.join(
        "\0", location(), function, file != null ? file : "", Integer.toString(line));
  }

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
