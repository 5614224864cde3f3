package io.gpuspan.model;

import java.util.HexFormat;

/** Trace ids in their text form: 32 hexadecimal digits in lower case, not all zero. */
public final class TraceIds {
  private TraceIds() {}

  /** Scrambles a number into an id, one to one: the SplitMix64 finaliser. */
  public static long mix(long value) {
    long bits = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
    bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
    return bits ^ (bits >>> 31);
  }

  public static String of(long high, long low) {
    return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
  }

  /** Stands for a valid id where its text would take too much room. */
  public static long hash(String id) {
    return mix(HexFormat.fromHexDigitsToLong(id, 0, 16))
        + HexFormat.fromHexDigitsToLong(id, 16, 32);
  }

  public static boolean isValid(String id) {
    boolean nonZero = false;
    for (int i = 0; i < id.length(); i++) {
      char digit = id.charAt(i);
      if ((digit < '0' || digit > '9') && (digit < 'a' || digit > 'f')) {
        return false;
      }
      nonZero |= digit != '0';
    }
    return nonZero && id.length() == 32;
  }
}
