package io.gpuspan.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes credentials out of what the user is shown, since standard error ends up in logs. */
public final class Redaction {
  private static final String HIDDEN = "***";

  /** A shorter value is no secret, and would be found in the middle of ordinary words. */
  private static final int SHORTEST_SECRET = 4;

  private static final Pattern SCHEME = Pattern.compile("[a-zA-Z][\\w+.-]*:/+");
  private static final Pattern PLACE =
      Pattern.compile("(\\[[^]]*]|[\\w.-]*)(:\\d{1,5})?(/.*)?", Pattern.DOTALL);
  private static final Pattern WORD = Pattern.compile("[^\\s\"<>]+");
  private static final Pattern SECRET_NAME =
      Pattern.compile("header|token|auth|secret|passw|credential|key", Pattern.CASE_INSENSITIVE);

  /** Knows no values. */
  public static final Redaction OF_URLS = new Redaction(List.of());

  private final List<String> secrets = new ArrayList<>();

  /** For the words of a receiver, which may repeat the values of headers or of a query. */
  public Redaction(Collection<String> values) {
    for (String value : values) {
      secrets.add(value);
      secrets.add(decoded(value));
      secrets.add(value.substring(value.lastIndexOf(' ') + 1)); // as in "Bearer TOKEN"
    }
    secrets.removeIf(secret -> secret.length() < SHORTEST_SECRET);
    secrets.sort(Comparator.comparingInt(String::length).reversed());
  }

  /** Returns the {@link #text} without those values. */
  public String apply(String text) {
    String shown = text;
    for (String secret : secrets) {
      shown = shown.replace(secret, HIDDEN);
    }
    return text(shown);
  }

  /** Returns a URL without its user, password, query and fragment. It need not be a valid one. */
  public static String url(String url) {
    Matcher scheme = SCHEME.matcher(url);
    String start = scheme.lookingAt() ? scheme.group() : "";
    String beforeQuery = url.substring(start.length()).split("[?#]", 2)[0];
    int userEnd = beforeQuery.lastIndexOf('@') + 1;
    String place = beforeQuery.substring(userEnd);
    // A password may hold any of "/?#@", and so may a path or a query.
    if (url.indexOf('@', start.length() + userEnd) >= 0 && !PLACE.matcher(place).matches()) {
      return start + HIDDEN;
    }
    return start + (beforeQuery.lastIndexOf('/', userEnd - 1) >= 0 ? HIDDEN + "@" : "") + place;
  }

  /** Returns a message with {@link #url} applied to each word that looks like one. */
  public static String text(String text) {
    return WORD.matcher(text).replaceAll(word -> Matcher.quoteReplacement(word(word.group())));
  }

  /** Returns {@code NAME=VALUE} as it may be shown. Dots say that something is left out. */
  public static String setting(String setting) {
    int equals = setting.indexOf('=');
    String name = setting.substring(0, equals + 1);
    String value = setting.substring(equals + 1);
    String shown;
    if (!name.matches("[\\w. -]*=")) {
      shown = url(setting);
    } else if (SECRET_NAME.matcher(name).find()) {
      return name + HIDDEN;
    } else {
      boolean isUrl = setting.matches("(?is)[^=]*(endpoint=|=.*://).*[?@].*");
      shown = name + (isUrl ? url(value) : text(value));
    }
    return shown.equals(setting) ? shown : shown + "...";
  }

  private static String word(String word) {
    int query = word.indexOf('?');
    int colon = word.indexOf(':');
    boolean hasScheme = word.contains("http:/") || word.contains("https:/") || word.contains("://");
    boolean hasQuery = query >= 0 && word.indexOf('=', query) >= 0;
    if (!hasScheme && !hasQuery && !(colon >= 0 && word.indexOf('@', colon) >= 0)) {
      return word;
    }
    int from = 0;
    int to = word.length();
    while (from < to && "'([".indexOf(word.charAt(from)) >= 0) {
      from++;
    }
    while (to > from && "'),.:;".indexOf(word.charAt(to - 1)) >= 0) {
      to--;
    }
    // What comes before the scheme, as in --endpoint=http://host, is no part of the URL.
    int equals = word.lastIndexOf('=', colon);
    from = hasScheme && equals >= from && (query < 0 || query > colon) ? equals + 1 : from;
    return word.substring(0, from) + url(word.substring(from, to)) + word.substring(to);
  }

  private static String decoded(String value) {
    try {
      return URLDecoder.decode(value, UTF_8);
    } catch (IllegalArgumentException e) {
      return value;
    }
  }
}
