package io.gpuspan.exporter.otlp;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What spans that differ only in a few numbers have in common. It is encoded once for them all. */
public final class AttributeTemplate {
  private final Attributes shared;
  private final List<AttributeKey<?>> numberKeys;
  private final int textLength;

  /**
   * Each number's attribute with the value 0, and then the shared ones, as {@link #encoding} has
   * written them.
   */
  private final byte[][] pieces;

  private @Nullable Encoding encoding;

  public AttributeTemplate(Attributes shared, List<AttributeKey<?>> numberKeys) {
    this.shared = shared;
    this.numberKeys = numberKeys;
    textLength = textLength(shared);
    pieces = new byte[numberKeys.size() + 1][];
  }

  /** Returns the number of characters in the values that are texts. */
  static int textLength(Attributes attributes) {
    if (attributes instanceof Filled filled) {
      return filled.textLength();
    }
    int length = 0;
    for (int i = 0; i < attributes.size(); i++) {
      length += attributes.value(i) instanceof String text ? text.length() : 0;
    }
    return length;
  }

  /** Returns one span's attributes, given a number for each key. */
  public Attributes fill(long[] numbers) {
    return new Filled(numbers);
  }

  /** Uses the end of the buffer, and leaves it as it was. */
  private void encode(Encoding out, Field field) {
    int start = out.size;
    out.pairs(field, shared);
    pieces[numberKeys.size()] = out.since(start);
    for (int i = 0; i < numberKeys.size(); i++) {
      int mark = out.size;
      out.pair(field, numberKeys.get(i), 0L);
      pieces[i] = out.since(mark);
    }
    out.size = start;
    encoding = out;
  }

  final class Filled extends Attributes {
    private final long[] numbers;

    private Filled(long[] numbers) {
      this.numbers = numbers;
    }

    private int textLength() {
      return textLength;
    }

    void writeTo(Encoding out, Field field) {
      if (encoding != out) {
        encode(out, field);
      }
      out.raw(pieces[numbers.length]);
      for (int i = 0; i < numbers.length; i++) {
        out.withNumber(pieces[i], numbers[i]);
      }
    }

    @Override
    public int size() {
      return shared.size() + numbers.length;
    }

    @Override
    public AttributeKey<?> key(int index) {
      return index < shared.size() ? shared.key(index) : numberKeys.get(index - shared.size());
    }

    @Override
    public Object value(int index) {
      return index < shared.size() ? shared.value(index) : numbers[index - shared.size()];
    }
  }
}
