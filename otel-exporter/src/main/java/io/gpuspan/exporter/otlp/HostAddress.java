package io.gpuspan.exporter.otlp;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * This machine's address, from the kernel's tables. {@code NetworkInterface} would fix the JDK's
 * network settings before the application has chosen them.
 */
final class HostAddress {
  private static final int MAX_TABLE_BYTES = 256 << 10;

  private static final Pattern DEFAULT_GATEWAY =
      Pattern.compile("(?m)^\\S+\t0{8}\t(\\p{XDigit}{8})\t");
  private static final Pattern OWN_IPV4 =
      Pattern.compile("\\|-- (?!127\\.|169\\.254\\.)([\\d.]+)\n +/32 host LOCAL");
  private static final Pattern GLOBAL_IPV6 =
      Pattern.compile("(?m)^(\\p{XDigit}{32}) \\p{XDigit}+ \\p{XDigit}+ 00 ");

  private HostAddress() {}

  /**
   * Returns the address nearest to the default gateway, since that of a bridge is the same on many
   * machines. It is empty if no other machine could reach this one.
   *
   * @param tables {@code /proc/net}
   */
  static Optional<String> in(File tables) {
    int gateway =
        find(DEFAULT_GATEWAY, new File(tables, "route"))
            .map(littleEndian -> Integer.reverseBytes(Integer.parseUnsignedInt(littleEndian, 16)))
            .findFirst()
            .orElse(0);
    return find(OWN_IPV4, new File(tables, "fib_trie"))
        .min(Comparator.comparingLong(own -> Integer.toUnsignedLong(bits(own) ^ gateway)))
        .or(
            () ->
                find(GLOBAL_IPV6, new File(tables, "if_inet6"))
                    .findFirst()
                    .map(digits -> digits.replaceAll("(.{4})(?!$)", "$1:")));
  }

  private static int bits(String address) {
    return Stream.of(address.split("\\.", -1))
        .mapToInt(Integer::parseInt)
        .reduce(0, (high, low) -> high << 8 | low);
  }

  private static Stream<String> find(Pattern pattern, File table) {
    try (InputStream in = new FileInputStream(table)) { // not interruptible
      String text = new String(in.readNBytes(MAX_TABLE_BYTES), US_ASCII);
      return pattern.matcher(text).results().map(found -> found.group(1));
    } catch (IOException notLinux) {
      return Stream.empty();
    }
  }
}
