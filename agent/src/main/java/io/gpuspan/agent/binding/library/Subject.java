package io.gpuspan.agent.binding.library;

import ai.djl.Model;
import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.AdviceId;
import io.gpuspan.agent.advice.Bridge;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.model.LibraryKeys;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import net.bytebuddy.asm.Advice.Argument;
import net.bytebuddy.asm.Advice.FieldValue;
import net.bytebuddy.asm.Advice.OnMethodEnter;
import org.jspecify.annotations.Nullable;

/** Puts on an entry point's span what identifies its work, such as the model's name. */
enum Subject {
  NONE(Advice.NOTHING, null),

  /**
   * A method that loads a model, perhaps from a path. The model itself forgets its path, and the
   * name inside an ONNX file is the exporter's, such as {@code main_graph}.
   */
  MODEL_FILE(0, null),

  /** A method of a model that may have come from a {@link #MODEL_FILE}. */
  LOADED_MODEL(Advice.THIS, null),

  /** DJL's {@code Predictor.batchPredict}. */
  DJL_MODEL(Advice.NOTHING, PredictorTemplate.class),

  /** XGBoost's {@code update} and {@code boost}, most of whose overloads are told the round. */
  BOOSTING_ROUND(1, null),

  /** An ND4J executioner's {@code exec}. Each operation has a class of its own. */
  ND4J_OPERATION(0, null),

  /** TornadoVM's {@code TaskGraph.execute}. */
  TASK_GRAPH(Advice.NOTHING, TaskGraphTemplate.class);

  static final class PredictorTemplate {
    @OnMethodEnter(suppress = Throwable.class)
    static void enter(
        @FieldValue("model") Model model, @Argument(0) List<?> inputs, @AdviceId int advice) {
      Bridge.enter(model.getName(), inputs, advice);
    }
  }

  static final class TaskGraphTemplate {
    @OnMethodEnter(suppress = Throwable.class)
    static void enter(@FieldValue("taskGraphName") String name, @AdviceId int advice) {
      Bridge.enter(name, null, advice);
    }
  }

  /** The paths of the models that the application still holds. */
  private static final Map<Object, String> PATHS = Collections.synchronizedMap(new WeakHashMap<>());

  // Where Call.first comes from, as for Advice.
  final int parameter;
  final @Nullable Class<?> template;

  Subject(int parameter, @Nullable Class<?> template) {
    this.parameter = parameter;
    this.template = template;
  }

  /** Runs when the span has begun. */
  void describe(Call call) {
    Object value = this == LOADED_MODEL ? PATHS.get(call.first()) : call.first();
    if (this == ND4J_OPERATION) {
      if (value != null && !(value instanceof List)) {
        call.put(LibraryKeys.WORK_NAME, value.getClass().getSimpleName());
      }
    } else if (value instanceof String name) {
      call.put(this == TASK_GRAPH ? LibraryKeys.WORK_NAME : LibraryKeys.MODEL_NAME, name);
    } else if (this == BOOSTING_ROUND && value instanceof Integer round) {
      call.put(LibraryKeys.MODEL_ITERATION, (long) round);
    }
    if (call.second() instanceof List<?> inputs) {
      call.put(LibraryKeys.MODEL_INPUTS, (long) inputs.size());
    }
  }

  /** Runs after a method that returns an object. */
  void returned(Call call, @Nullable Object model) {
    if (this == MODEL_FILE && model != null && call.first() instanceof String path) {
      PATHS.put(model, path);
    }
  }
}
