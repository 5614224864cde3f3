package io.gpuspan.exporter.drain;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gpuspan.exporter.otlp.MetricRequest;
import io.gpuspan.exporter.otlp.StandardSettings;
import io.gpuspan.exporter.prometheus.Scrape;
import io.gpuspan.exporter.settings.ResolvedSettings;
import io.gpuspan.exporter.settings.ScrapeAddress;
import io.gpuspan.exporter.settings.Settings;
import io.gpuspan.exporter.settings.StandardPort;
import io.gpuspan.exporter.worker.Headroom;
import io.gpuspan.exporter.worker.Worker;
import io.gpuspan.hooks.NativeServer;
import io.gpuspan.hooks.NativeSocket;
import io.gpuspan.hooks.Pins;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Notices;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.instrument.Instrumentation;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers Prometheus's scrapes, one at a time, from the JVM's start. It has a thread of its own,
 * since the drain thread may be what hangs, and loads no library until the first scrape.
 */
public final class Scrapes implements Worker.Job {
  /** How long in all a scraper that is slow to take its page may keep the others waiting. */
  private static final long PATIENCE_NS = 2_000_000_000;

  /** If an answer takes longer than this, the JVM is held up, and the others get the brief one. */
  private static final int HELD_UP_MS = 5000;

  /** Most pins are brief. */
  private static final long PIN_WAIT_NS = 300_000_000;

  // More than the garbage of the first page, which loads classes; and of others, by their series.
  private static final long FIRST_GARBAGE = 4 << 20;
  private static final long LEAST_GARBAGE = 256 << 10;
  private static final long GARBAGE_PER_SERIES = 4 << 10;
  private static final long GARBAGE_PER_HISTOGRAM = 16 << 10;

  private static volatile @Nullable Supplier<MetricRequest> gpuMetrics;

  private final Settings settings;
  private final byte[] head = new byte[NativeServer.REQUEST_BYTES];
  private final NativeSocket socket = new NativeSocket();
  private long garbage = FIRST_GARBAGE;
  private boolean hasRead;
  private boolean hasBegunAnswer;

  /** Stays in native code, where nothing that happens to the heap can stop it. */
  private static final class Listening implements Worker.Job {
    @Override
    public long step() {
      NativeServer.run(HELD_UP_MS);
      return Worker.DONE;
    }
  }

  private Scrapes(Settings settings) {
    this.settings = settings;
  }

  /** Where that fails, it says why, and all else goes on. */
  public static void start(Settings settings, ScrapeAddress at, Instrumentation instrumentation) {
    if (at.isStandard() && StandardPort.isWanted(instrumentation)) {
      StandardPort.explain();
      return;
    }
    try {
      NativeServer.listen(at.host(), at.port());
      if (!new Worker("gpuspan-listen", new Listening()).start()
          || !new Worker("gpuspan-scrapes", new Scrapes(settings)).start()) {
        throw new IOException("no thread can be started");
      }
    } catch (IOException e) {
      NativeServer.stop();
      Notices.once("scrapes", "cannot serve metrics at " + at + ": " + e.getMessage());
      return;
    }
    if (at.isStandard()) {
      instrumentation.addTransformer(new StandardPort());
    }
  }

  /** Until this is called, at the first use of a GPU, a page says only which process this is. */
  static void serve(Supplier<MetricRequest> metrics) {
    gpuMetrics = metrics;
  }

  /** Takes no heap unless there is room for the whole page. */
  @Override
  public long step() {
    if (!NativeServer.accept(socket, head)) {
      return Worker.DONE;
    }
    hasBegunAnswer = false;
    try {
      if (awaitRoom(garbage)) {
        if (!hasRead) {
          Headroom.require();
        }
        new Scrape(new String(head, ISO_8859_1), new Answer()).answer(this::read);
      }
    } catch (IOException scraperHasGone) {
      return 0;
    } finally {
      if (!hasBegunAnswer) {
        NativeServer.answerBriefly(socket);
      }
      socket.close();
    }
    return 0;
  }

  @Override
  public void failed() {
    NativeServer.stop();
  }

  @Override
  public String purpose() {
    return "serving metrics";
  }

  private static boolean awaitRoom(long bytes) {
    for (long start = System.nanoTime(); Pins.room() < bytes; ) {
      if (System.nanoTime() - start > PIN_WAIT_NS) {
        return false;
      }
      Thread.interrupted(); // a set flag would make this spin
      LockSupport.parkNanos(Pins.PAUSE_NS);
    }
    return true;
  }

  private MetricRequest read() {
    Supplier<MetricRequest> source = gpuMetrics;
    if (source == null) {
      Attributes resource = new ResolvedSettings(settings, StandardSettings.read()).resource();
      return new MetricRequest(resource, 0, false, Map.of());
    }
    MetricRequest metrics = source.get();
    hasRead = true;
    garbage =
        metrics.metrics().values().stream()
            .flatMap(all -> all.values().stream())
            .mapToLong(one -> one.histogram() == null ? GARBAGE_PER_SERIES : GARBAGE_PER_HISTOGRAM)
            .reduce(LEAST_GARBAGE, Long::sum);
    return metrics;
  }

  /** Gives up on a slow scraper, and on a page during which a long pin has begun. */
  private final class Answer extends OutputStream {
    private long patienceNs = PATIENCE_NS;

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      long start = System.nanoTime();
      if (patienceNs <= 0 || !awaitRoom(0)) {
        patienceNs = 0;
        throw new IOException("the page is cut short");
      }
      hasBegunAnswer = true;
      socket.setDeadline(start + patienceNs);
      try {
        socket.write(bytes, offset, length);
      } finally {
        patienceNs -= System.nanoTime() - start;
      }
    }
  }
}
