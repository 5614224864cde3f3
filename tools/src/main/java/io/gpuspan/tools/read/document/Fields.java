package io.gpuspan.tools.read.document;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One JSON object or one row. A field that is absent, or of another type, reads as nothing. */
public final class Fields {
  static final Fields NONE = new Fields(Map.of());

  private static final Pattern WHOLE_NUMBER = Pattern.compile("([1-8]?\\d{1,18})(\\.0*)?");

  /** Each is a String, Long, BigDecimal, Boolean, Fields, or a list of those. */
  private final Map<String, Object> values;

  Fields(Map<String, Object> values) {
    this.values = values;
  }

  public @Nullable Object get(String name) {
    return values.get(name);
  }

  public Set<String> names() {
    return values.keySet();
  }

  public @Nullable Long number(String name) {
    return whole(values.get(name));
  }

  public List<Long> numbers(String name) {
    return list(name, Object.class).stream().map(Fields::whole).filter(Objects::nonNull).toList();
  }

  /** A tool that rewrites JSON may have quoted a whole number, or given it a fraction of zero. */
  public static @Nullable Long whole(@Nullable Object value) {
    if (value == null || value instanceof Long) {
      return (Long) value;
    }
    Matcher digits = WHOLE_NUMBER.matcher(value.toString());
    return digits.matches() ? Long.valueOf(digits.group(1)) : null;
  }

  public long numberOrZero(String name) {
    return requireNonNullElse(number(name), 0L);
  }

  public String text(String name) {
    return values.get(name) instanceof String text ? text : "";
  }

  public Fields object(String name) {
    return values.get(name) instanceof Fields inner ? inner : NONE;
  }

  public <T> List<T> list(String name, Class<T> type) {
    return values.get(name) instanceof List<?> list
        ? list.stream().filter(type::isInstance).map(type::cast).toList()
        : List.of();
  }

  /** Returns "name=value, name=value". */
  public String describe() {
    return values.entrySet().stream().map(Object::toString).collect(joining(", "));
  }

  @Override
  public String toString() {
    return "{" + describe() + "}";
  }
}
