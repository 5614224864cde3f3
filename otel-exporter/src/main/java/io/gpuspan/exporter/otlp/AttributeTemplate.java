package io.gpuspan.exporter.otlp;

import com.fasterxml.jackson.core.SerializableString;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What spans that differ only in a few numbers have in common. It is encoded once for them all. */
final class AttributeTemplate {
  final Attributes shared;
  final List<AttributeKey<Long>> numberKeys;
  final int textLength;
  byte @Nullable [] protobuf;
  @Nullable SerializableString json;

  AttributeTemplate(Attributes shared, List<AttributeKey<Long>> numberKeys) {
    this.shared = shared;
    this.numberKeys = numberKeys;
    textLength = textLength(shared);
  }

  /** Returns the number of characters in the values that are texts. */
  static int textLength(Attributes attributes) {
    if (attributes instanceof Filled filled) {
      return filled.template.textLength;
    }
    int length = 0;
    for (int i = 0; i < attributes.size(); i++) {
      length += attributes.value(i) instanceof String text ? text.length() : 0;
    }
    return length;
  }

  /** Returns one span's attributes, given a number for each key. */
  Attributes fill(long[] numbers) {
    return new Filled(this, numbers);
  }

  static final class Filled extends Attributes {
    final AttributeTemplate template;
    final long[] numbers;

    private Filled(AttributeTemplate template, long[] numbers) {
      this.template = template;
      this.numbers = numbers;
    }

    @Override
    public int size() {
      return template.shared.size() + numbers.length;
    }

    @Override
    public AttributeKey<?> key(int index) {
      int number = index - template.shared.size();
      return number < 0 ? template.shared.key(index) : template.numberKeys.get(number);
    }

    @Override
    public Object value(int index) {
      int number = index - template.shared.size();
      return number < 0 ? template.shared.value(index) : numbers[number];
    }
  }
}
