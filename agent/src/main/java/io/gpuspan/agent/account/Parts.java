package io.gpuspan.agent.account;

import io.gpuspan.model.profile.Requester;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Each key's value, and last a request's name. A thread fills in its own, to look it up. */
final class Parts {
  final @Nullable String[] texts;

  Parts(int keys) {
    texts = new String[keys + 1];
  }

  Parts copy() {
    return completedBy(this);
  }

  /** Returns a copy that has the other's texts where this has none. */
  Parts completedBy(Parts other) {
    Parts all = new Parts(texts.length - 1);
    for (int i = 0; i < texts.length; i++) {
      all.texts[i] = texts[i] != null ? texts[i] : other.texts[i];
    }
    return all;
  }

  Requester toRequester(List<String> keys) {
    Map<String, String> values = new HashMap<>();
    for (int key = 0; key < keys.size(); key++) {
      String value = texts[key];
      if (value != null) {
        values.put(keys.get(key), value);
      }
    }
    return new Requester(texts[keys.size()], values);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Parts parts && Arrays.equals(texts, parts.texts);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(texts);
  }
}
