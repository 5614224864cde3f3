package io.gpuspan.agent.binding.library;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.agent.instrument.Member;
import io.gpuspan.hooks.record.EntryPoint;
import io.gpuspan.model.api.StatusNames;
import org.jspecify.annotations.Nullable;

/** Gives a span to the overloads of one method of a {@link Row}. */
final class EntryAdvice extends Advice {
  /** The core follows 16 nested Java calls, and the innermost, a binding's, matters most. */
  private static final int MAX_DEPTH = 12;

  private static final ThreadLocal<Boolean> BEGINNING = new ThreadLocal<>();

  private final Row row;
  private final String name;
  private final Member method;

  // Made at the first call, since it takes a symbol for good, and most methods are never called.
  private volatile @Nullable EntryPoint entry;

  EntryAdvice(Row row, String name, Member method) {
    super(row.subject.parameter, NOTHING, row.subject.template);
    this.row = row;
    this.name = name;
    this.method = method;
  }

  @Override
  protected void enter(Call call) {
    if (!row.mayReenter()) {
      begin(call);
    } else if (BEGINNING.get() == null) {
      BEGINNING.set(true);
      try {
        begin(call);
      } finally {
        BEGINNING.set(null);
      }
    }
    if (method.isNative()) {
      call.attach();
    }
  }

  private void begin(Call call) {
    Call enclosing = call.enclosing();
    EntryPoint around = enclosing == null ? null : enclosing.entry();
    boolean isStep = !row.nests && around != null && row.hasSpan(around.name());
    if (isStep || isTooDeep(enclosing)) {
      return;
    }

    call.begin(entry(), method.name(), method.isNative() || row.mayPark());
    if (call.entry() != null) {
      row.subject.describe(call);
    }
  }

  private static boolean isTooDeep(@Nullable Call enclosing) {
    int depth = 0;
    for (Call call = enclosing; call != null; call = call.enclosing()) {
      depth++;
    }
    return depth >= MAX_DEPTH;
  }

  private EntryPoint entry() {
    EntryPoint known = entry;
    if (known == null) {
      known = EntryPoint.ofLibrary(row.binding, name, row.kind, row.mayMissGpu);
      entry = known;
    }
    return known;
  }

  @Override
  protected void returned(Call call, long result) {
    if (row.statusFamily != null && result != 0) {
      call.fail(StatusNames.name(row.statusFamily, (int) result), null);
    }
  }

  @Override
  protected @Nullable Object returned(Call call, @Nullable Object result) {
    row.subject.returned(call, result);
    return result;
  }

  /** A wrapper of C functions may throw its status. */
  @Override
  protected void threw(Call call, Throwable thrown) {
    call.fail(thrown, row.statusFamily != null);
    if (row.binding != null && Refusals.isOne(thrown)) {
      call.lackedMemory();
    }
  }
}
