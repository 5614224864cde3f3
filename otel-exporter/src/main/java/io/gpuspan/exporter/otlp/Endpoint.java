package io.gpuspan.exporter.otlp;

import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An endpoint's URL in two parts. The SDK gets only the place, since it refuses a query and quotes
 * whatever it refuses. A user and password are never sent.
 *
 * @param query with its question mark, or empty
 */
record Endpoint(String place, String query) {
  /** Leaves the place to the SDK. */
  static final Endpoint DEFAULT = new Endpoint("", "");

  private static final Pattern PARTS =
      Pattern.compile("((?i:https?)://)(?:[^/?#]*@)?([^?#]+)(\\?[^#]*|)(?:#.*)?");

  /** Throws an {@link IllegalArgumentException} that quotes nothing, if it is no such URL. */
  static Endpoint of(String url) {
    Matcher parts = PARTS.matcher(url);
    if (!parts.matches() || !isValid(parts.group(1) + parts.group(2) + parts.group(3))) {
      throw new IllegalArgumentException("the endpoint is not a URL such as http://localhost:4318");
    }
    return new Endpoint(parts.group(1) + parts.group(2), parts.group(3));
  }

  private static boolean isValid(String url) {
    try {
      return !new URI(url).toURL().getHost().isEmpty();
    } catch (URISyntaxException | MalformedURLException e) {
      return false;
    }
  }

  /** Returns the value of each parameter, or all of one that has no name. */
  List<String> queryValues() {
    return Arrays.stream(query.split("[?&]", -1))
        .map(parameter -> parameter.substring(parameter.indexOf('=') + 1))
        .toList();
  }
}
