package io.gpuspan.tools.write;

import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.otlp.ExportFailure;
import io.gpuspan.exporter.otlp.ProcessSpans;
import io.gpuspan.exporter.otlp.SpanRequest;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Locale;

/** Sends events to an OTLP receiver, and stops at the first batch that it will not take. */
public final class OtlpSender extends OtlpSink {
  private static final long FIRST_PAUSE_MS = 250;

  // An endpoint that has never answered is probably wrong, and the user should hear of it soon.
  private static final int ATTEMPTS_AT_FIRST = 3;
  private static final int ATTEMPTS_LATER = 7;

  private final Destination<ProcessSpans> receiver;
  private long sent;

  public OtlpSender(String endpoint) {
    receiver = Destination.spanReceiver(endpoint);
  }

  /** Returns how many spans the receiver has accepted. */
  public long sent() {
    return sent;
  }

  @Override
  void export(SpanRequest request) throws IOException {
    ExportFailure failure = receiver.export(request.processes());
    int attempts = sent == 0 ? ATTEMPTS_AT_FIRST : ATTEMPTS_LATER;
    for (int retry = 0; failure != null && failure.retryable() && retry < attempts - 1; retry++) {
      pause(FIRST_PAUSE_MS << retry);
      failure = receiver.export(request.processes());
    }
    if (failure != null) {
      throw new IOException(
          String.format(
              Locale.ROOT,
              "cannot %s: %s (%,d spans were sent)",
              receiver.action(),
              failure.message(),
              sent));
    }
    sent += request.spans();
  }

  private static void pause(long milliseconds) throws InterruptedIOException {
    try {
      Thread.sleep(milliseconds);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    }
  }
}
