package io.gpuspan.hooks.record;

import io.gpuspan.model.Notices;
import io.gpuspan.model.profile.Requester;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the requesters, or lists of them, that the profile counts work under. The caller bounds
 * the texts and the lists' lengths.
 */
public final class Accounts {
  public static final int NOBODY = 0;

  /** For work whose own account found no room, here or in the core. */
  public static final int OTHERS = 1;

  /** A {@code gs_tally} has 14 bits for the number. */
  public static final int LIMIT = 1 << 14;

  /** As many request names always find room. */
  public static final int MAX_REQUESTS = 1000;

  public static final int MAX_MIXES = 256;

  // The last numbers go to accounts that say less, so that no request loses its name to the keys.
  private static final int LIMIT_WITH_VALUES = LIMIT - 4096;
  private static final int LIMIT_WITH_KEYS = LIMIT - 1024;

  /** Those of this JVM. */
  public static final Accounts SHARED = new Accounts();

  /** Whether anything will read the profile. That is known only once a GPU has been used. */
  public static volatile boolean areWanted = true;

  // By plain lists, since the first hash of a record would hold up a request for tens of ms.
  private final Map<List<?>, Integer> numbers = new ConcurrentHashMap<>();
  private final List<List<Requester>> all = new ArrayList<>();
  private volatile int count;
  private volatile int mixes;

  public Accounts() {
    of(null, Map.of());
    of(Requester.OTHERS, Map.of());
  }

  public static List<Requester> requesters(int account) {
    return SHARED.get(account);
  }

  /** Returns those among whom the account's work is shared equally. One may be there repeatedly. */
  public synchronized List<Requester> get(int account) {
    return all.get(account);
  }

  /** Returns the account of one requester. */
  public int of(@Nullable String request, Map<String, String> keys) {
    int account = of(request, keys, LIMIT_WITH_VALUES);
    if (account < 0 && !keys.isEmpty()) {
      Notices.once(
          "accounts",
          "requests and the values of by have too many combinations; the values of new ones count as "
              + Requester.OTHERS);
      Map<String, String> others = new HashMap<>();
      for (String key : keys.keySet()) {
        others.put(key, Requester.OTHERS);
      }
      account = of(request, others, LIMIT_WITH_KEYS);
    }
    account = account < 0 ? of(request, Map.of(), LIMIT) : account;
    return account < 0 ? OTHERS : account;
  }

  private int of(@Nullable String request, Map<String, String> keys, int limit) {
    Map<String, String> fixed = Map.copyOf(keys);
    List<?> key = Arrays.asList(request, fixed);
    Integer known = numbers.get(key);
    if (known != null) {
      return known;
    }
    return count < limit ? add(key, List.of(new Requester(request, fixed)), limit) : -1;
  }

  /**
   * Returns the account that shares its work equally among these, each of one requester. Mixes have
   * no end, so once they have used up their room a new one gets {@code otherwise}.
   */
  public int ofMix(int[] accounts, int otherwise) {
    List<Integer> shares = reduce(accounts);
    Integer known = shares.size() == 1 ? shares.get(0) : numbers.get(shares);
    if (known != null) {
      return known;
    }
    if (mixes >= MAX_MIXES) {
      return otherwise;
    }
    List<Requester> requesters = new ArrayList<>();
    for (int share : shares) {
      requesters.add(get(share).get(0));
    }
    int account = add(shares, List.copyOf(requesters), LIMIT_WITH_VALUES);
    return account < 0 ? otherwise : account;
  }

  /** Sorts the accounts, and divides how often each occurs by the greatest common divisor. */
  private static List<Integer> reduce(int[] accounts) {
    int[] sorted = accounts.clone();
    Arrays.sort(sorted);
    int divisor = sorted.length;
    for (int i = 1; i < sorted.length; i++) {
      if (sorted[i] != sorted[i - 1]) {
        divisor = gcd(divisor, i);
      }
    }
    List<Integer> shares = new ArrayList<>();
    for (int i = 0; i < sorted.length; i += divisor) {
      shares.add(sorted[i]);
    }
    return shares;
  }

  private static int gcd(int a, int b) {
    return b == 0 ? a : gcd(b, a % b);
  }

  private synchronized int add(List<?> key, List<Requester> requesters, int limit) {
    if (all.size() < limit && !numbers.containsKey(key)) {
      all.add(requesters);
      count = all.size();
      mixes += requesters.size() > 1 ? 1 : 0;
      numbers.put(key, all.size() - 1);
    }
    return numbers.getOrDefault(key, -1);
  }
}
