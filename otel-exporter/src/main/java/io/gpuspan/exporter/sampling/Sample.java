package io.gpuspan.exporter.sampling;

import java.math.BigDecimal;
import java.util.Locale;

/**
 * The {@code sample} option.
 *
 * @param amount the share for {@code RATIO}, and batches a second for {@code RATE}
 */
public record Sample(Mode mode, double amount) {
  /** See docs/sampling.md. */
  public enum Mode {
    AUTO,
    ALL,
    OFF,
    RATIO,
    RATE
  }

  public static final Sample AUTO = new Sample(Mode.AUTO, 0);

  /** Parses the option's value. It runs in premain, so it avoids whatever is slow to load. */
  public static Sample parse(String text) {
    String form = text.strip().toUpperCase(Locale.ROOT);
    int colon = form.indexOf(':');
    try {
      Mode mode = Mode.valueOf(colon < 0 ? form : form.substring(0, colon).strip());
      double amount =
          colon < 0 ? 0 : new BigDecimal(form.substring(colon + 1).strip()).doubleValue();
      Sample sample = new Sample(mode, amount);
      if (sample.hasAmount() == (colon >= 0)
          && amount >= 0
          && amount <= (mode == Mode.RATIO ? 1 : 1e9)) {
        return sample;
      }
    } catch (IllegalArgumentException e) {
      throw refusal(text);
    }
    throw refusal(text);
  }

  private static IllegalArgumentException refusal(String text) {
    return new IllegalArgumentException(
        "'" + text + "' is not auto, all, off, ratio:0.1 (0 to 1) or rate:50 (batches a second)");
  }

  private boolean hasAmount() {
    return mode == Mode.RATIO || mode == Mode.RATE;
  }

  @Override
  public String toString() {
    String name = mode.name().toLowerCase(Locale.ROOT);
    return hasAmount()
        ? name + ":" + BigDecimal.valueOf(amount).stripTrailingZeros().toPlainString()
        : name;
  }
}
