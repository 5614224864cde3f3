package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.sampling.Sampler;
import org.jspecify.annotations.Nullable;

/**
 * Registers the MBean once the application has both touched a GPU and set up JMX. It names no class
 * of JMX, which a trimmed runtime may lack.
 */
public final class Management {
  private final Sampler sampler;
  private @Nullable SpanLedger ledger;
  private @Nullable Object server;
  private boolean registered;
  private volatile boolean mustLook;

  Management(Sampler sampler) {
    this.sampler = sampler;
  }

  public synchronized void serverExists(Object platformServer) {
    server = platformServer;
    registerIfReady();
  }

  /** Says that {@link #serverExists} will not be called, since JMX was loaded before the agent. */
  public void lookForServer() {
    mustLook = true;
  }

  synchronized void tracingHasBegun(SpanLedger spans) {
    ledger = spans;
    registerIfReady();
  }

  /** For the drain thread, now and then. */
  void poll() {
    Object found = mustLook ? Control.existingServer() : null;
    if (found != null) {
      mustLook = false;
      serverExists(found);
    }
  }

  private void registerIfReady() {
    if (!registered && server != null && ledger != null) {
      registered = true;
      Control.register(server, sampler, ledger);
    }
  }
}
