package io.gpuspan.hooks.record;

import io.gpuspan.model.Notices;
import io.gpuspan.model.profile.Requester;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the requesters, or lists of them, that the profile counts work under. A thread needs its
 * number before it does any work, and may never do some. So a number is only lent at first, and
 * only an account with work counts towards a limit. The caller bounds the lengths of texts and
 * lists.
 */
public final class Accounts {
  public static final int NOBODY = 0;

  /** For work whose own account found no room, here or in the core. */
  public static final int OTHERS = 1;

  /** A {@code gs_tally} has 14 bits for the number. */
  public static final int LIMIT = 1 << 14;

  /** The most request names, and the most values of each key. */
  public static final int MAX_TEXTS = 1000;

  public static final int MAX_MIXES = 256;

  /** An account without work is revoked once so many newer ones have been opened. */
  private static final int MAX_LENT = 4096;

  // The last numbers go to accounts that say less, so that no request loses its name to the keys.
  private static final int LIMIT_WITH_VALUES = LIMIT - 4096;
  private static final int LIMIT_WITH_KEYS = LIMIT - 1024;

  /** Those of this JVM. */
  public static final Accounts SHARED = new Accounts();

  /** Whether anything will read the profile. That is known only once a GPU has been used. */
  public static volatile boolean areWanted = true;

  // By plain collections, since the first hash of a record would hold up a request for tens of ms.
  private final Map<Object, Account> byKey = new HashMap<>();
  private final List<Account> byNumber = new ArrayList<>();
  private final Deque<Account> lent = new ArrayDeque<>();
  private final AdmittedTexts names = new AdmittedTexts("request names");
  private final Map<String, AdmittedTexts> values = new HashMap<>();
  private @Nullable IntPredicate revoker;
  private int withWork;
  private int mixes;

  public Accounts() {
    admit(of(Requester.NOBODY));
    admit(of(new Requester(Requester.OTHERS, Map.of())));
    lent.clear();
  }

  /** Takes {@link Core#revokeAccount}. Without it, every account is taken to have work. */
  public synchronized void revokeWith(IntPredicate revoker) {
    this.revoker = revoker;
  }

  public static List<Requester> requesters(int number) {
    return SHARED.ofWork(number);
  }

  /**
   * Takes a number that work has been counted under, and returns those among whom that is shared
   * equally. One may be there repeatedly.
   */
  public synchronized List<Requester> ofWork(int number) {
    Account account = byNumber.get(number);
    admit(account);
    return account.requesters;
  }

  /** Returns the account of one requester. */
  public synchronized Account of(Requester given) {
    Requester requester = limited(given, false);
    Account account = of(requester, LIMIT_WITH_VALUES);
    if (account == null && !requester.keys().isEmpty()) {
      Notices.once(
          "accounts",
          "requests and the values of by have too many combinations; the values of new ones count as "
              + Requester.OTHERS);
      Map<String, String> others = new HashMap<>();
      for (String key : requester.keys().keySet()) {
        others.put(key, Requester.OTHERS);
      }
      account = of(new Requester(requester.request(), others), LIMIT_WITH_KEYS);
    }
    account = account == null ? of(new Requester(requester.request(), Map.of()), LIMIT) : account;
    return account == null ? byNumber.get(OTHERS) : account;
  }

  private @Nullable Account of(Requester requester, int limit) {
    List<?> key = keyOf(requester);
    Account known = byKey.get(key);
    return known != null ? known : open(key, List.of(requester), limit);
  }

  /**
   * Returns the account that shares its work equally among these. Mixes have no end, so once they
   * have used up their room a new one gets the account of {@code otherwise}.
   */
  public synchronized Account ofMix(List<Requester> all, Requester otherwise) {
    Map<List<?>, Requester> distinct = new LinkedHashMap<>();
    Map<List<?>, Integer> shares = new HashMap<>();
    for (Requester given : all) {
      Requester requester = limited(given, false);
      List<?> key = keyOf(requester);
      distinct.put(key, requester);
      shares.put(key, shares.getOrDefault(key, 0) + 1);
    }
    if (distinct.size() == 1) {
      return of(all.get(0));
    }
    int divisor = 0;
    for (int share : shares.values()) {
      divisor = gcd(divisor, share);
    }
    List<Requester> requesters = new ArrayList<>();
    for (Map.Entry<List<?>, Requester> one : distinct.entrySet()) {
      int share = shares.getOrDefault(one.getKey(), 0) / divisor;
      shares.put(one.getKey(), share);
      requesters.addAll(Collections.nCopies(share, one.getValue()));
    }
    Account account = byKey.get(shares);
    if (account == null && mixes < MAX_MIXES) {
      account = open(shares, requesters, LIMIT_WITH_VALUES);
    }
    return account == null ? of(otherwise) : account;
  }

  private static int gcd(int a, int b) {
    return b == 0 ? a : gcd(b, a % b);
  }

  private static List<?> keyOf(Requester requester) {
    return Arrays.asList(requester.request(), requester.keys());
  }

  /** Returns null if the accounts with work have reached the limit. */
  private @Nullable Account open(Object key, List<Requester> requesters, int limit) {
    int ticket = byNumber.size();
    while (withWork < limit && !lent.isEmpty() && (lent.size() >= MAX_LENT || ticket >= limit)) {
      Account oldest = lent.remove();
      if (!oldest.hasWork && revoker != null && revoker.test(oldest.ticket)) {
        oldest.isRevoked = true;
        byKey.remove(oldest.key);
        mixes -= oldest.requesters.size() > 1 ? 1 : 0;
        return lend(new Account(oldest.ticket + LIMIT, key, requesters));
      }
      admit(oldest);
    }
    return ticket < limit ? lend(new Account(ticket, key, requesters)) : null;
  }

  private Account lend(Account account) {
    if (account.number() == byNumber.size()) {
      byNumber.add(account);
    } else {
      byNumber.set(account.number(), account);
    }
    lent.add(account);
    byKey.put(account.key, account);
    mixes += account.requesters.size() > 1 ? 1 : 0;
    return account;
  }

  private void admit(Account account) {
    if (!account.hasWork) {
      List<Requester> admitted = new ArrayList<>();
      for (Requester requester : account.requesters) {
        admitted.add(limited(requester, true));
      }
      account.requesters = List.copyOf(admitted);
      account.hasWork = true;
      withWork++;
    }
  }

  /** Puts {@link Requester#OTHERS} in place of each text that is one too many. */
  private Requester limited(Requester requester, boolean hasWork) {
    Map<String, String> keys = new HashMap<>();
    for (Map.Entry<String, String> key : requester.keys().entrySet()) {
      AdmittedTexts texts = values.get(key.getKey());
      if (texts == null) {
        texts = new AdmittedTexts("values of " + key.getKey());
        values.put(key.getKey(), texts);
      }
      keys.put(key.getKey(), hasWork ? texts.admit(key.getValue()) : texts.screen(key.getValue()));
    }
    String name = requester.request();
    name = name == null ? null : hasWork ? names.admit(name) : names.screen(name);
    return new Requester(name, Map.copyOf(keys));
  }
}
