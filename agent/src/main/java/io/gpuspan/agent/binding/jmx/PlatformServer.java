package io.gpuspan.agent.binding.jmx;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.Member;
import io.gpuspan.exporter.drain.Pipeline;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Advises {@code getPlatformMBeanServer}. Its first call chooses the server's builder and starts
 * {@code java.util.logging}, so that is left to the application, or to a JMX client that attaches.
 */
public final class PlatformServer extends Binding {
  private final Pipeline pipeline;

  public PlatformServer(Pipeline pipeline) {
    super(List.of("java/lang/management/ManagementFactory"));
    this.pipeline = pipeline;
  }

  @Override
  public void missed(String className) {
    pipeline.management().lookForServer();
  }

  @Override
  public boolean rewritesLoadedClasses() {
    return false;
  }

  @Override
  public @Nullable Advice advise(Member method) {
    if (!method.name().equals("getPlatformMBeanServer")) {
      return null;
    }
    return new Advice() {
      @Override
      protected @Nullable Object returned(Call call, @Nullable Object server) {
        if (server != null) {
          pipeline.management().serverExists(server);
        }
        return server;
      }
    };
  }
}
