package io.gpuspan.e2e.agent;

import static io.gpuspan.e2e.agent.Lines.next;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextKey;
import io.opentelemetry.context.ContextStorage;
import io.opentelemetry.context.ContextStorageProvider;
import io.opentelemetry.context.Scope;
import java.io.IOException;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.jocl.CL;
import org.junit.jupiter.api.Test;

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

  static final class Shop {
    private final Device device = Device.open();

    int price() {
      return 3;
    }

    void runQuote() {
      System.out.println(price());
    }

    void runOrder() {
      Runnable wait = () -> CL.clFinish(device.queue());
      wait.run();
      pack(price());
    }

    void pack(int items) {
      CL.clFlush(device.queue());
    }

    void ping(int left) {
      if (left == 0) {
        pack(0);
      } else {
        pong(left - 1);
      }
    }

    void pong(int left) {
      ping(left);
    }

    public static void main(String[] arguments) {
      Shop shop = new Shop();
      next("order");
      shop.runOrder();
      next("quote");
      shop.runQuote();
      next("deep");
      shop.ping(40);
    }
  }

  @OnEachJdk
  void globsMatchAndABadEntryCostsOnlyItself(Jdk jdk) {
    Result result = shop(jdk, "nonsense+io.gpuspan.*.Sh?p#run*+a.B#<init>+com.acme.*#run");
    Labelled spans = new Labelled(result.spans());

    assertThat(result.notices())
        .satisfiesExactly(
            line -> assertThat(line).contains("methods= skips \"nonsense\""),
            line -> assertThat(line).contains("methods= skips \"a.B#<init>\""),
            line -> assertThat(line).contains("matched nothing for com.acme.*#run:"));
    assertThat(spans.one("order").name()).isEqualTo("Shop.runOrder");
    assertThat(spans.one("order").children().layer("java").names())
        .containsExactly("CL.clFinish", "CL.clFlush");
    assertThat(spans.one("order").attributes()).doesNotContainKeys("gpu.used", "gpu.binding");
    assertThat(spans.one("quote").attributes()).containsEntry("gpu.used", false);
  }

  @Test
  void eachMethodThatAGlobMatchesIsCounted() {
    Jvm jvm = Jvm.app(Jdk.JDK17, Shop.class).option("methods", "io.gpuspan.*.Sh?p#run*");
    Result result = jvm.withMetrics().run().assertSuccess();

    assertThat(result.metrics().named("gpu.method.duration").points())
        .extracting(point -> point.attributes().get("gpu.method.name") + " " + point.count())
        .containsExactlyInAnyOrder("Shop.runOrder 1", "Shop.runQuote 1");
  }

  @Test
  void ofEveryMethodOfAClassOnlyTheOutermostGetsASpan() {
    Result result = shop(Jdk.JDK17, Shop.class.getName() + "#*");
    Labelled spans = new Labelled(result.spans());

    assertThat(result.notices()).isEmpty();
    assertThat(spans.one("order").descendants().layer("java").names())
        .containsExactly("CL.clFinish", "CL.clFlush");
    assertThat(spans.all("quote").names()).containsExactly("Shop.runQuote");
    assertThat(spans.one("quote").attributes()).doesNotContainKey("gpu.used");
  }

  @Test
  void deepNestingLeavesRoomForTheBindingsSpan() {
    Labelled spans = new Labelled(shop(Jdk.JDK17, Shop.class.getName() + "#p?ng").spans());

    assertThat(spans.one("deep").descendants().layer("java").names())
        .hasSize(12)
        .startsWith("Shop.pong", "Shop.ping")
        .endsWith("CL.clFlush");
  }

  /** The agent calls this itself, to learn the current span. */
  public static final class OwnStorage implements ContextStorageProvider, ContextStorage {
    @Override
    public ContextStorage get() {
      return this;
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // by the caller
    public Scope attach(Context context) {
      return ContextStorage.defaultStorage().attach(context);
    }

    @Override
    public Context current() {
      return ContextStorage.defaultStorage().current();
    }

    public static void main(String[] arguments) {
      try (Scope unused = Context.current().with(ContextKey.named("key"), 1).makeCurrent()) {
        Shop.main(arguments);
      }
      System.out.println(new java.sql.Date(0).getTime());
    }
  }

  @OnEachJdk
  void theBroadestGlobDoesNoHarm(Jdk jdk) throws IOException {
    Jvm jvm = Jvm.app(jdk, OwnStorage.class).withOpenTelemetry();
    Path services = Files.createDirectories(jvm.folder().resolve("META-INF/services"));
    Files.writeString(
        services.resolve(ContextStorageProvider.class.getName()), OwnStorage.class.getName());
    Result result = jvm.classPath(jvm.folder()).option("methods", "*#*").run().assertSuccess();

    assertThat(result.stdout()).isEqualTo("3\n0\n");
    assertThat(result.notices()).isEmpty();
    assertThat(result.spans().layer("java").names())
        .contains("Shop.runOrder", "CL.clFinish")
        .noneMatch(name -> name.matches(".*(\\.main|lambda\\$.*|init>)|(Date|Context|Agent)\\..*"));
  }

  @SuppressWarnings("serial") // the default is what must not change
  static final class Stored implements Serializable {
    native void score();

    public static void main(String[] arguments) {
      System.out.println(ObjectStreamClass.lookup(Stored.class).getSerialVersionUID());
    }
  }

  @Test
  void aWildcardLeavesNativeMethodsAsTheyAre() {
    Jvm jvm = Jvm.app(Jdk.JDK17, Stored.class).option("methods", Stored.class.getName() + "#*");

    assertThat(jvm.run().assertSuccess().stdout().strip())
        .isEqualTo("" + ObjectStreamClass.lookup(Stored.class).getSerialVersionUID());
  }

  /** Has the name that Scala gives an {@code object}, and takes a while on the CPU. */
  @SuppressWarnings("IdentifierName")
  static final class Job$ {
    static void run() throws InterruptedException {
      Thread.sleep(2500);
    }

    public static void main(String[] arguments) throws InterruptedException {
      run();
    }
  }

  @Test
  void aScalaObjectCanBeNamedAndItsTimeOnTheCpuIsNoStall() {
    Jvm jvm = Jvm.app(Jdk.JDK17, Job$.class).option("stall", "500ms");
    Result result = jvm.option("methods", MethodsIT.class.getName() + ".Job#run").run();

    assertThat(result.assertSuccess().notices()).isEmpty();
    assertThat(result.spans().names()).containsExactly("batch", "Job.run");
  }

  private static Result shop(Jdk jdk, String methods) {
    Result result = Jvm.app(jdk, Shop.class).option("methods", methods).run();
    assertThat(result.assertSuccess().stdout()).isEqualTo("3\n");
    return result;
  }
}
