package io.gpuspan.exporter.otlp;

import io.gpuspan.exporter.otlp.ExportFailure.Kind;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Notices;
import io.gpuspan.model.Redaction;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A file or receiver for spans or metrics. One thread uses it, and the SDK loads at first use. */
public final class Destination {
  /** What is exported, by its name in the standard settings and in messages. */
  public enum Signal {
    TRACES("traces", "spans"),
    METRICS("metrics", "metrics");

    final String setting;
    final String items;

    Signal(String setting, String items) {
      this.setting = setting;
      this.items = items;
    }
  }

  private final Signal signal;
  private final @Nullable String endpoint;
  private final @Nullable LineFile file;
  private final String name;
  private final String action;
  private final Outages outages;
  private final Reserve reserve;
  private @Nullable OtlpConnection connection;
  private @Nullable Encoding encoding;

  private Destination(
      Signal signal, @Nullable String endpoint, @Nullable LineFile file, String name) {
    this.signal = signal;
    this.endpoint = endpoint;
    this.file = file;
    this.name = name;
    action = (file == null ? "send " : "write ") + signal.items + " to " + name;
    outages = new Outages(action, signal == Signal.TRACES);
    reserve = signal == Signal.TRACES ? Reserve.forSpans() : Reserve.forTotals();
  }

  /** Makes another writer to the same place. */
  private Destination(Destination first) {
    signal = first.signal;
    endpoint = first.endpoint;
    file = first.file;
    name = first.name;
    action = first.action;
    outages = first.outages;
    reserve = Reserve.forTotals();
  }

  public static Destination file(Signal signal, LineFile file) {
    return new Destination(signal, null, file, file.toString());
  }

  /** A null endpoint leaves the choice to the standard settings. */
  public static Destination receiver(Signal signal, @Nullable String endpoint) {
    String url = StandardSettings.chosenEndpoint(endpoint, signal.setting);
    String shown = url == null ? "the default OTLP endpoint" : Redaction.url(url);
    return new Destination(signal, endpoint, null, shown);
  }

  /** Returns the same receiver for another thread to use. A file's spans have only one writer. */
  public Optional<Destination> parallel() {
    return Optional.ofNullable(file == null ? new Destination(this) : null);
  }

  /** Returns the same file for another thread to write log records to, unless it is a receiver. */
  public Optional<Destination> forLogs() {
    return Optional.ofNullable(file == null ? null : new Destination(this));
  }

  /** Returns the resource of a process on this machine, as this destination is to get it. */
  public Attributes ofThisHost(Attributes resource) {
    return file == null ? JaegerHints.ofThisHost(resource) : resource;
  }

  /** Returns what all writers to this place tell the user through. */
  public Outages outages() {
    return outages;
  }

  /** Tells the user what is lost, if export still fails now that all its writers have ended. */
  public void end() {
    outages.end(file == null ? null : this);
  }

  /** Returns what an export does, such as "write spans to out.jsonl". */
  public String action() {
    return action;
  }

  /** Returns the path, or the endpoint without its secrets. */
  public String name() {
    return name;
  }

  /** Whether its classes have been loaded, by a first export. */
  public boolean hasBeenUsed() {
    return encoding != null;
  }

  /** Makes one attempt, which the exporter's timeout bounds. Returns null on success. */
  public @Nullable ExportFailure export(Encoding.Request request) {
    long began = System.nanoTime();
    ExportFailure failure;
    try {
      failure = file != null ? write(file, request) : send(request);
    } catch (RuntimeException e) {
      failure = ExportFailure.of(Kind.LOCAL, e, "", Redaction.OF_URLS);
    }
    outages.note(this, began, failure);
    return failure;
  }

  private @Nullable ExportFailure write(LineFile to, Encoding.Request request) {
    try {
      if (reserve.isReached()) {
        to.makeRoom(0, reserve); // so that nothing is encoded in vain
      }
      encoding = encoding != null ? encoding : new Json();
      encoding.encode(request);
      to.append(encoding.bytes, encoding.size, reserve);
      return null;
    } catch (IOException e) {
      return ExportFailure.of(Kind.UNWRITTEN, e, "", Redaction.OF_URLS);
    }
  }

  private @Nullable ExportFailure send(Encoding.Request request) {
    connection = connection != null ? connection : new OtlpConnection(signal, endpoint);
    encoding = encoding != null ? encoding : new Protobuf();
    ExportFailure failure = connection.send(encoding.encode(request));
    if (failure != null && failure.kind() == Kind.PARTIAL && failure.rejected() == 0) {
      Notices.once("warning " + action, "can " + action + ", but it warns: " + failure.detail());
      return null;
    }
    return failure;
  }
}
