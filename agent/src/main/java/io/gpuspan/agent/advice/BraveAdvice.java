package io.gpuspan.agent.advice;

import io.gpuspan.agent.account.Requesters;
import io.gpuspan.agent.context.BraveSpans;
import org.jspecify.annotations.Nullable;

/** For a method that starts, changes or ends one of Brave's spans. */
@SuppressWarnings("ReferenceEquality")
public final class BraveAdvice extends FactAdvice {
  public static final Advice START = new BraveAdvice(NOTHING);
  public static final Advice START_SCOPED = new BraveAdvice(0);
  public static final Advice END = new BraveAdvice(NOTHING);
  public static final Advice RENAME = new BraveAdvice(0);
  public static final Advice KIND = new BraveAdvice(0);
  public static final Advice TAG = new BraveAdvice(PAIR);

  private BraveAdvice(int second) {
    super(THIS, second);
  }

  @Override
  public boolean runsAtReturn() {
    return this != START && this != START_SCOPED;
  }

  @Override
  protected @Nullable Object returned(Call call, @Nullable Object result) {
    try {
      if (this == START && result != null) {
        BraveSpans.start(call.thread.requesters, result);
      } else if (result != null && call.second() instanceof String name) {
        BraveSpans.rename(call.thread.requesters, result, name);
        call.thread.followAccount(); // its scope is open already
      }
      return result;
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  @Override
  void note(Call top, Object span, @Nullable Object given) throws Throwable {
    Requesters requesters = top.thread.requesters;
    if (this == END) {
      BraveSpans.end(requesters, span);
    } else if (this == RENAME && given instanceof String name) {
      BraveSpans.rename(requesters, span, name);
    } else if (this == KIND && given instanceof Enum<?> kind) {
      BraveSpans.setKind(requesters, span, kind);
    } else if (this == TAG && given instanceof Object[] pair && pair[0] instanceof String key) {
      BraveSpans.tag(requesters, span, key, pair[1]);
    }
  }
}
