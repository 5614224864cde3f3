package io.gpuspan.agent.binding.spark;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.Member;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Labels a thread's GPU work for just as long as {@code TaskContext.get()} gives that thread a
 * task. That covers the threads to which PySpark and plugins lend a task's context.
 */
public final class Spark extends Binding {
  private static final String CONF = "org/apache/spark/SparkConf";
  private static final String ENV = "org/apache/spark/SparkEnv";
  private static final String CONTEXT = "org/apache/spark/TaskContextImpl";
  private static final String BARRIER_CONTEXT = "org/apache/spark/BarrierTaskContext";
  private static final String CURRENT_CONTEXT = "org/apache/spark/TaskContext$";

  public Spark() {
    super(
        List.of(CONF, ENV, CONTEXT, BARRIER_CONTEXT, CURRENT_CONTEXT),
        "org.apache.spark",
        "org.sparkproject");
  }

  @Override
  public @Nullable Advice advise(Member method) {
    return switch (method.owner() + '#' + method.name()) {
      case CONF + "#<init>" -> Environment.CONF_MADE;
      case ENV + "#<init>" -> Environment.MADE;
      case CONTEXT + "#<init>" -> Tasks.CONTEXT_MADE;
      case BARRIER_CONTEXT + "#<init>" -> Tasks.CONTEXT_WRAPPED;
      case CURRENT_CONTEXT + "#setTaskContext", CURRENT_CONTEXT + "#unset" -> Tasks.TAKEN_UP;
      default -> null;
    };
  }
}
