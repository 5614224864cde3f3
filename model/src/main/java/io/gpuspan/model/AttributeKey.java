package io.gpuspan.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An attribute's name and the type of its values. Keys of one name but two types differ. */
@SuppressWarnings("UnusedTypeParameter") // it ties a key to its values for the compiler
public final class AttributeKey<T> {
  /** {@code OTHER} is the rest of what OTLP allows: other lists, maps, bytes and no value. */
  public enum Type {
    STRING,
    LONG,
    DOUBLE,
    BOOLEAN,
    LONG_ARRAY,
    OTHER
  }

  private final String name;
  private final Type type;

  private AttributeKey(String name, Type type) {
    this.name = name;
    this.type = type;
  }

  public static AttributeKey<String> stringKey(String name) {
    return new AttributeKey<>(name, Type.STRING);
  }

  public static AttributeKey<Long> longKey(String name) {
    return new AttributeKey<>(name, Type.LONG);
  }

  public static AttributeKey<Double> doubleKey(String name) {
    return new AttributeKey<>(name, Type.DOUBLE);
  }

  public static AttributeKey<Boolean> booleanKey(String name) {
    return new AttributeKey<>(name, Type.BOOLEAN);
  }

  public static AttributeKey<List<Long>> longArrayKey(String name) {
    return new AttributeKey<>(name, Type.LONG_ARRAY);
  }

  /** Returns the key that fits a value of any type, such as one that was read from a file. */
  public static <T> AttributeKey<T> fitting(String name, T value) {
    return new AttributeKey<>(name, typeOf(value));
  }

  private static Type typeOf(Object value) {
    if (value instanceof String) {
      return Type.STRING;
    } else if (value instanceof Long) {
      return Type.LONG;
    } else if (value instanceof Double) {
      return Type.DOUBLE;
    } else if (value instanceof List<?> list && list.stream().allMatch(Long.class::isInstance)) {
      return Type.LONG_ARRAY;
    }
    return value instanceof Boolean ? Type.BOOLEAN : Type.OTHER;
  }

  public String name() {
    return name;
  }

  public Type type() {
    return type;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof AttributeKey<?> key && type == key.type && name.equals(key.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }
}
