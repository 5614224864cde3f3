package io.gpuspan.hooks.record;

import io.gpuspan.model.Operation;
import io.gpuspan.model.api.CallKind;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A Java method through which the application reaches a GPU. Make one once and keep it. */
public final class EntryPoint {
  // Bits of the shape; see Core.enter.
  private static final int OF_LIBRARY = 1 << 29;
  private static final int MAY_MISS_GPU = 1 << 30;

  private final @Nullable String binding;
  private final String name;
  private final List<Object> identity;
  final CallKind kind;
  final long shape;
  final int kernelSymbol;
  final int symbol;

  /** Whether it was one traced call of a runtime the last time. Any thread may set it. */
  boolean isOneCall;

  /**
   * Describes an entry point.
   *
   * @param binding the value of {@code gpu.binding}, or null for a method that the user named
   * @param name the span's name
   * @param kernel the name to show for kernels launched inside it, in place of their native name
   */
  public EntryPoint(
      @Nullable String binding,
      String name,
      Operation operation,
      CallKind kind,
      @Nullable String kernel) {
    this(binding, name, operation, kind, kernel, 0);
  }

  /**
   * Describes a method that does its work through any number of GPU calls, as those of a library
   * do. {@code gpu.method.duration} counts its calls.
   *
   * @param mayMissGpu a call that did no GPU work is worth telling of
   */
  public static EntryPoint ofLibrary(
      @Nullable String binding, String name, CallKind kind, boolean mayMissGpu) {
    return new EntryPoint(
        binding, name, Operation.OTHER, kind, null, OF_LIBRARY | (mayMissGpu ? MAY_MISS_GPU : 0));
  }

  @SuppressWarnings("EnumOrdinal") // record.h numbers them the same way
  private EntryPoint(
      @Nullable String binding,
      String name,
      Operation operation,
      CallKind kind,
      @Nullable String kernel,
      int library) {
    this.binding = binding;
    this.name = name;
    this.kind = kind;
    identity = Arrays.asList(binding, name, operation, kind, kernel, library);
    kernelSymbol = kernel == null ? 0 : Symbols.of(kernel);
    int flags =
        kind == CallKind.SYNCHRONISING
            ? Record.SYNCHRONISES
            : kind == CallKind.CHATTY ? Record.CHATTY : 0;
    shape = operation.ordinal() | flags << 8 | library | (long) kernelSymbol << 32;
    symbol = Symbols.of(this);
  }

  public @Nullable String binding() {
    return binding;
  }

  public String name() {
    return name;
  }

  public CallKind kind() {
    return kind;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EntryPoint entry && identity.equals(entry.identity);
  }

  @Override
  public int hashCode() {
    return identity.hashCode();
  }
}
