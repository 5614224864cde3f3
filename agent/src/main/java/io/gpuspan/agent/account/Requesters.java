package io.gpuspan.agent.account;

import io.gpuspan.hooks.record.Accounts;
import io.gpuspan.model.profile.Requester;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The rules by which a span and its baggage become an account, and what all threads know. */
public final class Requesters {
  static final int MAX_VALUES = 1000;

  /** Each key's value, and last a request's name. A thread fills in its own, to look it up. */
  static final class Parts {
    private final @Nullable String[] texts;

    private Parts(int keys) {
      texts = new String[keys + 1];
    }

    private boolean hasValues() {
      for (int key = 0; key < texts.length - 1; key++) {
        if (texts[key] != null) {
          return true;
        }
      }
      return false;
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

  public final KnownSpans spans = new KnownSpans();
  public final RequestEnds ends = new RequestEnds(spans);

  private final List<String> keys;
  private final Accounts accounts;
  private final Texts[] admitted;
  private final Map<Parts, Integer> known = new ConcurrentHashMap<>();

  public Requesters(List<String> keys, Accounts accounts) {
    this.keys = keys;
    this.accounts = accounts;
    admitted = new Texts[keys.size() + 1];
    for (int key = 0; key < keys.size(); key++) {
      admitted[key] = new Texts("values of " + keys.get(key), MAX_VALUES);
    }
    admitted[keys.size()] = new Texts("request names", Accounts.MAX_REQUESTS);
  }

  public List<String> keys() {
    return keys;
  }

  Parts newParts() {
    return new Parts(keys.size());
  }

  /** See {@link SpanFacts#start}. */
  public SpanFacts start(String name, boolean isEntry, @Nullable SpanFacts parent) {
    return SpanFacts.start(name, isEntry, parent, keys.size());
  }

  /** Takes note of an attribute of {@code by}, unless it is an array or an empty text. */
  public void setAttribute(SpanFacts span, String key, @Nullable Object value) {
    int index = keys.indexOf(key);
    boolean isText = value instanceof String text && !text.isEmpty();
    if (index >= 0 && (isText || value instanceof Number || value instanceof Boolean)) {
      span.setAttribute(keys.size(), index, String.valueOf(value));
    }
  }

  /** Has a span's work shared among others. One that has links itself passes its share to one. */
  public void link(SpanFacts span, List<SpanFacts> others) {
    int[] linked = new int[others.size()];
    Parts parts = newParts();
    for (int i = 0; i < linked.length; i++) {
      SpanFacts other = others.get(i);
      Links links = other.links();
      for (int key = 0; key < keys.size(); key++) {
        String baggage = links == null ? other.baggage(key) : null;
        parts.texts[key] = baggage != null ? baggage : other.attribute(key);
      }
      parts.texts[keys.size()] = other.request.name;
      linked[i] =
          links == null
              ? of(parts)
              : complete(
                  links.accounts[ThreadLocalRandom.current().nextInt(links.accounts.length)],
                  parts);
    }
    if (linked.length > 0) {
      span.link(linked);
    }
  }

  /**
   * Returns the account of a thread's work.
   *
   * @param span null if there is none, or nothing is known of it
   * @param parts the thread's own, to write in
   */
  int of(@Nullable SpanFacts span, boolean isInSpan, @Nullable String[] baggage, Parts parts) {
    Links links = span == null ? null : span.links();
    for (int key = 0; key < baggage.length; key++) {
      // The baggage around linked work may be that of just one of its requests.
      String value = links == null ? baggage[key] : null;
      parts.texts[key] =
          value != null ? Texts.cut(value) : span == null ? null : span.attribute(key);
    }
    if (links != null) {
      parts.texts[baggage.length] = null;
      return ofLinks(links, parts);
    }
    parts.texts[baggage.length] =
        span != null ? span.request.name : isInSpan ? Requester.UNNAMED : null;
    return of(parts);
  }

  private int ofLinks(Links links, Parts own) {
    Links.Outcome latest = links.latest;
    if (latest == null || !Arrays.equals(latest.attributes(), own.texts)) {
      int[] shares = new int[links.accounts.length];
      for (int i = 0; i < shares.length; i++) {
        shares[i] = complete(links.accounts[i], own);
      }
      latest = new Links.Outcome(own.texts.clone(), accounts.ofMix(shares, shares[links.drawn]));
      links.latest = latest;
    }
    return latest.account();
  }

  /** Gives a linked request the values that only the span that serves it has, such as a model. */
  private int complete(int account, Parts own) {
    if (!own.hasValues()) {
      return account;
    }
    Requester requester = accounts.get(account).get(0);
    Parts parts = newParts();
    for (int key = 0; key < keys.size(); key++) {
      parts.texts[key] = requester.keys().getOrDefault(keys.get(key), own.texts[key]);
    }
    parts.texts[keys.size()] = requester.request();
    return of(parts);
  }

  private int of(Parts parts) {
    Integer account = known.get(parts);
    return account != null ? account : admit(parts);
  }

  private int admit(Parts given) {
    Parts parts = newParts();
    for (int i = 0; i < admitted.length; i++) {
      String text = given.texts[i];
      parts.texts[i] = text == null ? null : admitted[i].admit(text);
    }
    Integer account = known.get(parts);
    if (account == null) {
      Map<String, String> values = new HashMap<>();
      for (int key = 0; key < keys.size(); key++) {
        String value = parts.texts[key];
        if (value != null) {
          values.put(keys.get(key), value);
        }
      }
      account = accounts.of(parts.texts[keys.size()], values);
      if (known.size() < Accounts.LIMIT) {
        known.put(parts, account);
      }
    }
    return account;
  }
}
