package io.gpuspan.e2e.tracers;

import static org.assertj.core.api.Assertions.assertThat;

import brave.ScopedSpan;
import brave.Span;
import brave.Tracer;
import brave.Tracing;
import brave.baggage.BaggageField;
import brave.baggage.BaggagePropagation;
import brave.baggage.BaggagePropagationConfig.SingleBaggageField;
import brave.handler.SpanHandler;
import brave.propagation.B3Propagation;
import brave.propagation.CurrentTraceContext;
import brave.propagation.SamplingFlags;
import brave.propagation.TraceContext;
import brave.propagation.TraceContextOrSamplingFlags;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.ReportJson;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.opencl.Libraries;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Brave alone, with no OpenTelemetry on the class path. */
class BraveIT {
  static final class OwnStorage extends CurrentTraceContext {
    private static final ThreadLocal<TraceContext> CURRENT = new ThreadLocal<>();

    @Override
    public TraceContext get() {
      return CURRENT.get();
    }

    @Override
    public Scope newScope(TraceContext context) {
      TraceContext before = CURRENT.get();
      CURRENT.set(context);
      return before == null ? CURRENT::remove : () -> CURRENT.set(before);
    }
  }

  static final class App {
    private static final BaggageField TENANT = BaggageField.create("tenant");
    private static CurrentTraceContext storage;

    public static void main(String[] arguments) throws Exception {
      ExecutorService gpuThread = Executors.newSingleThreadExecutor();
      gpuThread.submit(() -> Work.launch(Work.NO_SPAN)).get();
      try (Tracing tracing = tracing(arguments[0].equals("128"), arguments[1].equals("own"))) {
        storage = tracing.currentTraceContext();
        serve(tracing.tracer(), storage.executorService(gpuThread));
      }
      gpuThread.submit(() -> Work.launch(Work.NO_SPAN)).get();
      gpuThread.shutdown();
    }

    private static Tracing tracing(boolean hasLongIds, boolean hasOwnStorage) {
      Tracing.Builder builder =
          Tracing.newBuilder()
              .localServiceName("till")
              .traceId128Bit(hasLongIds)
              .addSpanHandler(new SpanHandler() {})
              .propagationFactory(
                  BaggagePropagation.newFactoryBuilder(B3Propagation.FACTORY)
                      .add(SingleBaggageField.remote(TENANT))
                      .build());
      return (hasOwnStorage ? builder.currentTraceContext(new OwnStorage()) : builder).build();
    }

    private static void serve(Tracer tracer, ExecutorService gpuThread) throws Exception {
      ScopedSpan job = tracer.startScopedSpan("job");
      launch();
      gpuThread.submit(App::launch).get();
      in(tracer.nextSpan().name("step").tag("tenant", "tagged"), App::launch);
      in(tracer.nextSpan().name("consume").kind(Span.Kind.CONSUMER), App::launch);
      TENANT.updateValue("baggage");
      launch();
      job.finish();
      Work.launch(Work.NO_SPAN);

      Span unsampled =
          tracer.nextSpan(TraceContextOrSamplingFlags.create(SamplingFlags.NOT_SAMPLED));
      in(
          unsampled.kind(Span.Kind.SERVER),
          () -> {
            tracer.currentSpan().name("unsampled").tag("tenant", "tagged");
            Work.launch(null);
          });
    }

    private static void in(Span span, Runnable work) {
      try (CurrentTraceContext.Scope unused = storage.newScope(span.start().context())) {
        work.run();
      }
      span.finish();
    }

    private static void launch() {
      TraceContext span = storage.get();
      Work.launch("%016x%016x-%016x".formatted(span.traceIdHigh(), span.traceId(), span.spanId()));
    }
  }

  @ParameterizedTest
  @CsvSource({"JDK17, 64, default", "JDK25, 128, own"})
  void workJoinsTheCurrentSpanAndCountsUnderItsRequest(Jdk jdk, int bits, String storage) {
    Result run =
        Jvm.app(jdk, App.class, bits, storage)
            .classPath(Folders.TARGET.resolve("lib-tracers/brave.jar"))
            .flags("-Dvendor=" + Libraries.APPLICATION)
            .option("by", "tenant")
            .run()
            .assertSuccess();

    assertThat(run.notices()).isEmpty();
    Launches.assertJoined(run, 16);
    assertThat(run.spans().where(span -> !span.root().parentId().isEmpty()))
        .allMatch(span -> span.traceId().startsWith("0".repeat(16)) == (bits == 64))
        .allMatch(span -> "till".equals(span.resource().get("service.name")));
    assertThat(Launches.by("request", run))
        .isEqualTo(Map.of("job", 8, "consume", 2, "unsampled", 2, "(none)", 6));
    assertThat(ReportJson.of(run.spansFile()).cells("requests", "name", "service", "count"))
        .containsExactlyInAnyOrder("job till 1", "consume till 1", "unsampled till", "(none) till");
    assertThat(Launches.by("tenant", run))
        .isEqualTo(Map.of("tagged", 4, "baggage", 2, "(none)", 12));
  }
}
