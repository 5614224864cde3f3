package io.gpuspan.agent.account;

import io.gpuspan.model.Notices;
import io.gpuspan.model.profile.Requester;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The request names, or one key's values, that are told apart. Callers can send any number. */
final class Texts {
  static final int MAX_CHARS = 128;

  private final Map<String, String> known = new ConcurrentHashMap<>();
  private final String what;
  private final int limit;
  private volatile boolean hasOverflowed;

  Texts(String what, int limit) {
    this.what = what;
    this.limit = limit;
  }

  static String cut(String text) {
    if (text.length() <= MAX_CHARS) {
      return text;
    }
    boolean splitsPair = Character.isHighSurrogate(text.charAt(MAX_CHARS - 1));
    return text.substring(0, splitsPair ? MAX_CHARS - 1 : MAX_CHARS);
  }

  /** Returns the one copy of a text that has been cut, or {@link Requester#OTHERS}. */
  String admit(String text) {
    if (!hasOverflowed && !known.containsKey(text)) {
      add(text);
    }
    return known.getOrDefault(text, Requester.OTHERS);
  }

  private synchronized void add(String text) {
    if (known.size() < limit) {
      known.putIfAbsent(text, text);
    } else if (!known.containsKey(text)) {
      hasOverflowed = true;
      Notices.once(
          what,
          "over " + limit + " " + what + "; GPU work for new ones counts as " + Requester.OTHERS);
    }
  }
}
