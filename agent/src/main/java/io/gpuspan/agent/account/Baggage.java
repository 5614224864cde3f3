package io.gpuspan.agent.account;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a context's baggage has for the keys of {@code by}. */
public final class Baggage {
  public final List<String> keys;

  final @Nullable String[] values;
  boolean isNew;

  public Baggage(List<String> keys) {
    this.keys = keys;
    values = new String[keys.size()];
  }

  public void clear() {
    for (int key = 0; key < values.length; key++) {
      set(key, null);
    }
  }

  /** Returns whether that is a value, which an empty text is not. */
  @SuppressWarnings("ReferenceEquality") // baggage hands out the same strings each time
  public boolean set(int key, @Nullable String given) {
    String value = given == null || given.isEmpty() ? null : given;
    if (value != values[key]) {
      values[key] = value;
      isNew = true;
    }
    return value != null;
  }
}
