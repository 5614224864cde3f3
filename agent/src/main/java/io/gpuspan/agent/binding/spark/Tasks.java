package io.gpuspan.agent.binding.spark;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.AdviceId;
import io.gpuspan.agent.advice.Bridge;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.SparkKeys;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import net.bytebuddy.asm.Advice.FieldValue;
import net.bytebuddy.asm.Advice.OnMethodExit;
import net.bytebuddy.asm.Advice.This;

/** Makes the labels of each {@code TaskContext}, and gives them to the threads that take it up. */
final class Tasks {
  private static final Map<Object, Attributes> LABELS_OF_CONTEXT =
      Collections.synchronizedMap(new WeakHashMap<>());

  static final class ContextTemplate {
    @OnMethodExit(suppress = Throwable.class)
    static void exit(
        @This Object context,
        @FieldValue("stageId") int stage,
        @FieldValue("stageAttemptNumber") int stageAttempt,
        @FieldValue("partitionId") int partition,
        @FieldValue("taskAttemptId") long task,
        @FieldValue("attemptNumber") int attempt,
        @AdviceId int advice) {
      Bridge.tell(context, new long[] {stage, stageAttempt, partition, task, attempt}, advice);
    }
  }

  static final Advice CONTEXT_MADE =
      new Advice(ContextTemplate.class) {
        @Override
        protected void enter(Call call) {
          if (call.second() instanceof long[] numbers) {
            LABELS_OF_CONTEXT.put(
                call.first(),
                Environment.labels()
                    .put(SparkKeys.STAGE_ID, numbers[0])
                    .put(SparkKeys.STAGE_ATTEMPT, numbers[1])
                    .put(SparkKeys.PARTITION_ID, numbers[2])
                    .put(SparkKeys.TASK_ID, numbers[3])
                    .put(SparkKeys.TASK_ATTEMPT, numbers[4])
                    .build());
          }
        }
      };

  static final Advice CONTEXT_WRAPPED =
      new Advice(Advice.THIS, 0) {
        @Override
        public boolean runsAtReturn() {
          return true;
        }

        @Override
        protected void enter(Call call) {
          LABELS_OF_CONTEXT.put(
              call.first(), LABELS_OF_CONTEXT.getOrDefault(call.second(), Attributes.empty()));
        }
      };

  /** No context, or an unknown one, clears the labels. */
  static final Advice TAKEN_UP =
      new Advice(0, Advice.NOTHING) {
        @Override
        protected void enter(Call call) {
          call.labelThread(LABELS_OF_CONTEXT.getOrDefault(call.first(), Attributes.empty()));
        }
      };

  private Tasks() {}
}
