package io.gpuspan.agent.account;

/** Bounds the length of a request's name or a key's value, which come from callers. */
final class Texts {
  static final int MAX_CHARS = 128;

  private Texts() {}

  static String cut(String text) {
    if (text.length() <= MAX_CHARS) {
      return text;
    }
    boolean splitsPair = Character.isHighSurrogate(text.charAt(MAX_CHARS - 1));
    return text.substring(0, splitsPair ? MAX_CHARS - 1 : MAX_CHARS);
  }
}
