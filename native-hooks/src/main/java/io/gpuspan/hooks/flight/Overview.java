package io.gpuspan.hooks.flight;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a process samples, and what becomes of its spans. In the flight recorder it is a text whose
 * fields are separated by NUL: the first three members, then five for each destination.
 *
 * @param slowNs 0 is off
 */
public record Overview(
    String sample, long slowNs, boolean isBeingCaptured, List<Destination> destinations) {
  /** So that two destinations fit into the file, in any script. */
  private static final int MAX_NAME = 200;

  private static final int OWN_FIELDS = 3;
  private static final int DESTINATION_FIELDS = 5;

  /** A file or a receiver, and its spans. The drops are by reason. */
  public record Destination(
      String name, long exported, long sampledOut, long waiting, Map<String, Long> dropped) {}

  public String text() {
    StringJoiner fields = new StringJoiner("\0");
    fields.add(sample).add(Long.toString(slowNs)).add(Boolean.toString(isBeingCaptured));
    for (Destination to : destinations) {
      StringJoiner dropped = new StringJoiner(" ");
      for (Map.Entry<String, Long> drop : to.dropped.entrySet()) {
        dropped.add(drop.getKey()).add(drop.getValue().toString());
      }
      fields
          .add(to.name.length() > MAX_NAME ? to.name.substring(0, MAX_NAME).concat("...") : to.name)
          .add(Long.toString(to.exported))
          .add(Long.toString(to.sampledOut))
          .add(Long.toString(to.waiting))
          .add(dropped.toString());
    }
    return fields.toString();
  }

  /** Returns null for a text of any other form. */
  static @Nullable Overview parse(String text) {
    String[] fields = text.split("\0", -1);
    if (fields.length % DESTINATION_FIELDS != OWN_FIELDS) {
      return null;
    }
    try {
      List<Destination> destinations = new ArrayList<>();
      for (int at = OWN_FIELDS; at < fields.length; at += DESTINATION_FIELDS) {
        Map<String, Long> dropped = new TreeMap<>();
        String[] words = fields[at + 4].split(" ", -1);
        for (int i = 1; i < words.length; i += 2) {
          dropped.put(words[i - 1], Long.parseLong(words[i]));
        }
        destinations.add(
            new Destination(
                fields[at],
                Long.parseLong(fields[at + 1]),
                Long.parseLong(fields[at + 2]),
                Long.parseLong(fields[at + 3]),
                dropped));
      }
      return new Overview(
          fields[0], Long.parseLong(fields[1]), Boolean.parseBoolean(fields[2]), destinations);
    } catch (NumberFormatException e) {
      return null;
    }
  }
}
