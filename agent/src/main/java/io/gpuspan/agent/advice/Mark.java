package io.gpuspan.agent.advice;

import io.gpuspan.hooks.record.Symbols;
import io.gpuspan.model.CallSite;

/**
 * The constant that rewritten code announces right before a call, which spares a walk of the stack.
 * Its high half tells which method it is meant for, and its low half is the call site's symbol.
 */
public final class Mark {
  /** In place of a method's name, for a call through a handle: whatever is entered next. */
  public static final String ANY_METHOD = "";

  private static final int HASH_OF_ANY = ANY_METHOD.hashCode();

  static final long NONE = 0;

  /** In place of a site, whose symbols are never positive. */
  static final int BINDING_ITSELF = 1;

  private Mark() {}

  public static long of(String method, CallSite site) {
    int symbol = Symbols.inAdvance(site);
    return symbol == 0 ? NONE : of(method, symbol);
  }

  private static long of(String method, int site) {
    return (long) method.hashCode() << 32 | Integer.toUnsignedLong(site);
  }

  /** Marks a call that a binding makes for its own housekeeping, and that gets no java span. */
  public static long ofBindingItself(String method) {
    return of(method, BINDING_ITSELF);
  }

  static boolean isFor(long mark, String method) {
    int hash = (int) (mark >>> 32);
    return mark != NONE && (hash == method.hashCode() || hash == HASH_OF_ANY);
  }

  static int site(long mark) {
    return (int) mark;
  }
}
