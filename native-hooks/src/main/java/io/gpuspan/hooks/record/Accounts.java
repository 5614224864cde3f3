package io.gpuspan.hooks.record;

import io.gpuspan.model.profile.Requester;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Numbers the requesters, or lists of them, that the profile counts work under. */
public final class Accounts {
  public static final int NOBODY = 0;

  /** For work whose own account found no room, here or in the core. */
  public static final int OTHERS = 1;

  /** A {@code gs_tally} has 14 bits for the number. */
  public static final int LIMIT = 1 << 14;

  private static final Map<List<Requester>, Integer> NUMBERS = new ConcurrentHashMap<>();
  private static final List<List<Requester>> ALL =
      new ArrayList<>(
          List.of(List.of(Requester.NOBODY), List.of(new Requester(Requester.OTHERS, Map.of()))));

  /** Whether anything will read the profile. That is known only once a GPU has been used. */
  public static volatile boolean areWanted = true;

  private Accounts() {}

  public static int of(List<Requester> requesters) {
    Integer known = NUMBERS.get(requesters);
    return known != null ? known : add(requesters);
  }

  private static synchronized int add(List<Requester> requesters) {
    if (ALL.size() < LIMIT && NUMBERS.putIfAbsent(requesters, ALL.size()) == null) {
      ALL.add(requesters);
    }
    return NUMBERS.getOrDefault(requesters, OTHERS);
  }

  public static synchronized List<Requester> requesters(int account) {
    return ALL.get(account);
  }
}
