package io.gpuspan.e2e.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.e2e.agent.Device;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;

/**
 * Takes steps from the lines of its input, and prints {@code done STEP} after each. The first step
 * sets up the GPU. A step is {@code VERB KERNEL COUNT}, with the kernel before, inside or after.
 *
 * <ul>
 *   <li>{@code unsampled}: requests of one launch and a download, which the application leaves out
 *   <li>{@code lasting}: the same in one sampled request, which never ends
 *   <li>{@code open}: starts a sampled request, which the thread stays in, and works in it
 *   <li>{@code child}: the same work in spans beneath that request
 *   <li>{@code close}: ends that request
 *   <li>{@code launch}: launches outside any request, without a wait
 *   <li>{@code flood}: the same, with a wait after each hundred
 *   <li>{@code steady}: starts a thread that makes unsampled requests for good, so many ms apart
 *   <li>{@code stuck}: a launch that never runs
 * </ul>
 */
public final class Served {
  private static final long[] ONE = {1};

  private final Tracer unsampled = tracer(Sampler.alwaysOff());
  private final Tracer sampled = tracer(Sampler.alwaysOn());
  private final Span lasting = sampled.spanBuilder("lasting").startSpan();
  private final Device device = Device.open();
  private final cl_command_queue queue = device.queue();
  private final cl_mem buffer = CL.clCreateBuffer(device.context(), 0, 4, null, null);
  private final Map<String, cl_kernel> kernels = new HashMap<>();
  private Scope scope = Scope.noop();

  private Served() {
    String[] source = {
      "kernel void before(global int *n) { n[0]++; }",
      "kernel void inside(global int *n) { n[0]++; }",
      "kernel void after(global int *n) { n[0]++; }"
    };
    cl_program program = CL.clCreateProgramWithSource(device.context(), 3, source, null, null);
    CL.clBuildProgram(program, 0, null, null, null, null);
    for (String name : new String[] {"before", "inside", "after"}) {
      kernels.put(name, CL.clCreateKernel(program, name, null));
      CL.clSetKernelArg(kernels.get(name), 0, 8, Pointer.to(buffer));
    }
  }

  private static Tracer tracer(Sampler sampler) {
    return SdkTracerProvider.builder()
        .setSampler(sampler)
        .addSpanProcessor(SimpleSpanProcessor.create(SpanExporter.composite()))
        .build()
        .get("served");
  }

  public static void main(String[] args) throws IOException {
    System.out.println("ready");
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    Served served = null;
    for (String step; (step = input.readLine()) != null; System.out.println("done " + step)) {
      served = served != null ? served : new Served();
      String[] words = step.split(" ", -1);
      served.take(words[0], words[1], Integer.parseInt(words[2]));
    }
  }

  private void take(String verb, String kernel, int count) {
    if (verb.equals("steady")) {
      Thread thread = new Thread(() -> serveForGood(kernel, count));
      thread.setDaemon(true);
      thread.start();
      return;
    }
    for (int i = 1; i <= count; i++) {
      switch (verb) {
        case "unsampled" -> serve(kernel);
        case "open" -> open(kernel);
        case "child" -> serve(sampled, kernel);
        case "close" -> close();
        case "lasting" -> workIn(lasting, kernel);
        case "stuck" -> launch(kernel, CL.clCreateUserEvent(device.context(), null));
        default -> launch(kernel);
      }
      if (verb.equals("flood") && i % 100 == 0) {
        CL.clFinish(queue);
      }
    }
  }

  private void serveForGood(String kernel, int millis) {
    while (true) {
      serve(kernel);
      LockSupport.parkNanos(millis * 1_000_000L);
    }
  }

  @SuppressWarnings("MustBeClosedChecker") // by a later step
  private void open(String kernel) {
    scope = sampled.spanBuilder("PUT /" + kernel).startSpan().makeCurrent();
    workIn(Span.current(), kernel);
  }

  private void close() {
    Span.current().end();
    scope.close();
  }

  private void serve(String kernel) {
    serve(unsampled, kernel);
  }

  private void serve(Tracer tracer, String kernel) {
    Span request = tracer.spanBuilder("GET /" + kernel).startSpan();
    workIn(request, kernel);
    request.end();
  }

  private void workIn(Span request, String kernel) {
    Runnable work =
        () -> {
          launch(kernel);
          CL.clEnqueueReadBuffer(queue, buffer, true, 0, 4, Pointer.to(new int[1]), 0, null, null);
        };
    Context.root().with(request).wrap(work).run();
  }

  private void launch(String kernel, cl_event... waits) {
    cl_event[] list = waits.length == 0 ? null : waits;
    CL.clEnqueueNDRangeKernel(
        queue, kernels.get(kernel), 1, null, ONE, ONE, waits.length, list, null);
  }
}
