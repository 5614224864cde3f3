package io.gpuspan.hooks.record;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;

class CallWriterTest {
  private int published;

  private final Core hooks =
      (Core)
          Proxy.newProxyInstance(
              Core.class.getClassLoader(),
              new Class<?>[] {Core.class},
              (proxy, method, arguments) -> {
                if (method.getName().equals("setContext")) {
                  published = (Integer) arguments[2];
                }
                return null;
              });

  @Test
  void aLongTasksLabelsOutlastAnyNumberOfShortTasksAndItsOwnEnd() {
    Attributes labels = task("long");
    CallWriter longTask = new CallWriter(hooks, false);
    longTask.label(labels);
    longTask.publishContext();
    int handle = published;

    runShortTasks(50_000);
    longTask.label(Attributes.empty());
    runShortTasks(32);
    assertThat(RecentValues.LABELS.value(handle).attributes()).isEqualTo(labels);

    runShortTasks(50_000);
    assertThat(RecentValues.LABELS.value(handle)).isNull();
  }

  private void runShortTasks(int count) {
    CallWriter thread = new CallWriter(hooks, false);
    for (int i = 0; i < count; i++) {
      thread.label(task("short"));
      thread.label(Attributes.empty());
    }
  }

  private static Attributes task(String name) {
    return Attributes.builder().put(Keys.THREAD_NAME, name).build();
  }
}
