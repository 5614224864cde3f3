package io.gpuspan.agent.advice;

import io.gpuspan.agent.account.SpanFacts;
import io.gpuspan.agent.context.SpanChanges;
import org.jspecify.annotations.Nullable;

/** For a method that starts, changes or ends a span of OpenTelemetry's SDK. */
@SuppressWarnings("ReferenceEquality")
public final class SpanAdvice extends FactAdvice {
  public static final Advice START = new SpanAdvice(NOTHING);
  public static final Advice END = new SpanAdvice(NOTHING);
  public static final Advice RENAME = new SpanAdvice(0);
  public static final Advice SET = new SpanAdvice(PAIR);
  public static final Advice SET_ALL = new SpanAdvice(0);
  public static final Advice LINK = new SpanAdvice(0);

  private SpanAdvice(int second) {
    super(THIS, second);
  }

  @Override
  public boolean runsAtReturn() {
    return this != START;
  }

  @Override
  protected void enter(Call call) {
    try {
      Object builder = call.first();
      call.keep(builder == null ? null : call.thread.spanChanges.start(builder));
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  @Override
  protected @Nullable Object returned(Call call, @Nullable Object span) {
    try {
      if (span != null && call.first() instanceof SpanFacts facts) {
        call.thread.spanChanges.started(span, facts);
      }
      return span;
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  @Override
  void note(Call top, Object span, @Nullable Object given) throws Throwable {
    SpanChanges changes = top.thread.spanChanges;
    SpanFacts starting = top.first() instanceof SpanFacts facts ? facts : null;
    if (this == END) {
      changes.end(span);
    } else if (this == RENAME && given instanceof String name) {
      changes.rename(span, name, starting);
    } else if (this == SET && given instanceof Object[] pair && pair[0] != null) {
      changes.set(span, pair[0], pair[1], starting);
    } else if (this == SET_ALL && given != null) {
      changes.setAll(span, given);
    } else if (this == LINK && given != null) {
      changes.link(span, given, starting);
    }
  }
}
