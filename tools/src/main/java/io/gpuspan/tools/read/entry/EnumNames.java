package io.gpuspan.tools.read.entry;

import java.util.HashMap;
import java.util.Map;

/** Builds the tables that name a driver's numbers. */
public final class EnumNames {
  private EnumNames() {}

  /** Numbers the words as a C enum does: each follows the last, unless it is {@code NAME=N}. */
  public static Map<Long, String> enumerate(String prefix, String words) {
    Map<Long, String> names = new HashMap<>();
    long number = 0;
    for (String word : words.strip().split("\\s+", -1)) {
      String[] parts = word.split("=", -1);
      number = parts.length > 1 ? Long.decode(parts[1]) : number + 1;
      names.put(number, prefix + parts[0]);
    }
    return Map.copyOf(names);
  }
}
