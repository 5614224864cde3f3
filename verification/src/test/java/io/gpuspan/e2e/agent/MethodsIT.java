package io.gpuspan.e2e.agent;

import static io.gpuspan.e2e.agent.Lines.next;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import java.util.function.Function;
import org.jocl.CL;

class MethodsIT {
  static final class Model implements Function<String, Double> {
    private final Device device = Device.open();

    @Override
    public Double apply(String input) {
      return apply(input, 2);
    }

    synchronized double apply(String input, long scale) {
      try {
        CL.clFinish(device.queue());
        return Double.parseDouble(input) * (double) scale;
      } catch (NullPointerException e) {
        return -1;
      }
    }

    @SuppressWarnings("InfiniteRecursion") // overflows the stack on purpose
    static int dive(int depth) {
      return dive(depth + 1) + 1;
    }
  }

  static final class App {
    public static void main(String[] arguments) {
      Model model = new Model();
      Function<String, Double> function = model;
      next("direct");
      System.out.println(model.apply("1.5"));
      next("through a bridge");
      System.out.println(function.apply("2"));
      next("caught inside");
      System.out.println(model.apply(null, 1));
      try {
        next("thrown");
        model.apply("x");
      } catch (NumberFormatException e) {
        System.out.println(e.getMessage());
      }
      try {
        next("overflow");
        Model.dive(0);
      } catch (StackOverflowError e) {
        System.out.println("deep");
      }
      next("after overflow");
      model.apply("3");
    }
  }

  @OnEachJdk
  void namedMethodsHoldTheGpuWorkInsideThem(Jdk jdk) {
    String model = Model.class.getCanonicalName();
    Result result =
        Jvm.app(jdk, App.class)
            .option("sample", "all")
            .option(
                "methods",
                String.join(
                    "+",
                    model + "#apply",
                    model + "#dive",
                    model + "#aply",
                    "org.jocl.CL#clFinishNative"))
            .run()
            .assertSuccess();
    Labelled spans = new Labelled(result.spans());

    assertThat(result.stdout()).isEqualTo("3.0\n4.0\n-1.0\nFor input string: \"x\"\ndeep\n");
    assertThat(result.notices())
        .singleElement()
        .asString()
        .contains("nothing for " + model + "#aply:");
    for (String label :
        new String[] {"direct", "through a bridge", "caught inside", "after overflow"}) {
      Span span = spans.one(label);
      assertThat(span.name()).isEqualTo("Model.apply");
      assertThat(span.failed()).isFalse();
      assertThat(span.descendants().names())
          .containsExactly("CL.clFinish", "CL.clFinishNative", "clFinish");
    }
    assertThat(spans.one("thrown").text("error.type")).isEqualTo("java.lang.NumberFormatException");
  }
}
