package io.gpuspan.agent.advice;

import io.gpuspan.agent.account.Requesters;
import io.gpuspan.agent.context.ObservedSpans;
import org.jspecify.annotations.Nullable;

/** For a method of one of Micrometer's observations, or of its context. */
@SuppressWarnings("ReferenceEquality")
public final class ObservationAdvice extends FactAdvice {
  public static final Advice START = new ObservationAdvice(NOTHING);
  public static final Advice ROUTE = new ObservationAdvice(NOTHING);
  public static final Advice RENAME = new ObservationAdvice(0);
  public static final Advice TAG = new ObservationAdvice(0);

  private ObservationAdvice(int second) {
    super(THIS, second);
  }

  @Override
  public boolean runsAtReturn() {
    return true;
  }

  @Override
  void note(Call top, Object subject, @Nullable Object given) throws Throwable {
    Requesters requesters = top.thread.requesters;
    if (this == START) {
      ObservedSpans.start(requesters, subject);
    } else if (this == ROUTE) {
      ObservedSpans.route(requesters, subject);
    } else if (this == RENAME && given instanceof String name) {
      ObservedSpans.rename(requesters, subject, name);
    } else if (this == TAG && given != null) {
      ObservedSpans.tag(requesters, subject, given);
    }
  }
}
