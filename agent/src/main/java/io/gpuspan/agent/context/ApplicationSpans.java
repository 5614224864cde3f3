package io.gpuspan.agent.context;

import io.gpuspan.hooks.record.CallRecorder;
import io.gpuspan.hooks.record.TraceStates;
import io.gpuspan.model.Event;
import io.gpuspan.model.Notices;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the application's current span in each copy of the OpenTelemetry API that it has loaded,
 * the official agent's relocated one included. No copy is kept from being unloaded.
 */
public final class ApplicationSpans {
  // Suffixes, so that they match relocated copies, and so that our own build leaves them alone.
  private static final String SPAN = "opentelemetry/api/trace/Span";
  public static final String STORAGE = "opentelemetry/context/LazyStorage";

  private static final class Copy {
    final String prefix;
    final @Nullable WeakReference<ClassLoader> loader;
    volatile @Nullable WeakReference<Class<?>> span;
    volatile boolean broken;

    Copy(String prefix, @Nullable ClassLoader loader) {
      this.prefix = prefix;
      this.loader = loader == null ? null : new WeakReference<>(loader);
    }

    boolean isUnloaded() {
      return loader != null && loader.refersTo(null);
    }

    boolean isBeside(Copy other) {
      return prefix.equals(other.prefix) && Objects.equals(loader(), other.loader());
    }

    private @Nullable ClassLoader loader() {
      return loader == null ? null : loader.get();
    }

    @Nullable SpanApi api() throws ClassNotFoundException {
      WeakReference<Class<?>> known = span;
      if (known == null) {
        String name = (prefix + SPAN).replace('/', '.');
        known = new WeakReference<>(Class.forName(name, false, loader()));
        span = known;
      }
      Class<?> type = known.get();
      return type == null ? null : SpanApi.of(type);
    }
  }

  private final List<Copy> copies = new ArrayList<>();

  // Asking for a span sets up context storage, which the application may yet want to configure.
  // So a copy is left alone until the application has done that itself.
  private final List<Copy> storages = new ArrayList<>();
  private volatile Copy[] inUse = {};

  /** Takes note of a class of any loader, named with slashes. */
  public void onLoad(String className, @Nullable ClassLoader loader) {
    if (className.endsWith(SPAN) || className.endsWith(STORAGE)) {
      add(className, loader);
    }
  }

  private synchronized void add(String className, @Nullable ClassLoader loader) {
    String prefix = className.substring(0, className.lastIndexOf("opentelemetry/"));
    if (className.endsWith(STORAGE)) {
      storages.add(new Copy(prefix, loader));
    } else {
      // The official agent's copy, on the boot loader, knows the others' spans too.
      copies.add(loader == null ? 0 : copies.size(), new Copy(prefix, loader));
    }
    forgetUnloaded(copies);
    forgetUnloaded(storages);
    List<Copy> usable = new ArrayList<>();
    for (Copy copy : copies) {
      if (hasStorage(copy)) {
        usable.add(copy);
      }
    }
    inUse = usable.toArray(new Copy[0]);
  }

  private static void forgetUnloaded(List<Copy> all) {
    for (Copy copy : List.copyOf(all)) {
      if (copy.isUnloaded()) {
        all.remove(copy);
      }
    }
  }

  /**
   * A storage that comes with an API of its own, as in another web application, is not this one's.
   */
  private boolean hasStorage(Copy copy) {
    for (Copy storage : storages) {
      boolean isAnothers = false;
      for (Copy other : copies) {
        isAnothers |= other.isBeside(storage);
      }
      if (copy.isBeside(storage) || (storage.prefix.equals(copy.prefix) && !isAnothers)) {
        return true;
      }
    }
    return false;
  }

  /** Follows one thread's current span. It allocates only for a span's links or trace state. */
  public final class Reader {
    private @Nullable String spanId;
    private @Nullable String traceId;
    private int links;
    private TraceStates.@Nullable Entry entered;

    // A span's children share its state.
    private WeakReference<Object> lastState = new WeakReference<>(null);
    private String lastStateText = "";

    // Of the latest span that had links, which becomes current again after each of its children.
    private String linkedSpanId = "";
    private int linkedCount;
    private List<Event.Link> linked = List.of();

    /** The copies that were in use when a scope last told of a change, if scopes tell of all. */
    private Copy @Nullable [] toldFor;

    private boolean allTell;

    public void updateForScope(CallRecorder recorder) {
      Copy[] copies = inUse;
      update(recorder);
      if (toldFor != copies && copies.length == 1 && allTell) {
        toldFor = copies;
      }
    }

    /** It may miss a link that the span has gained. */
    public void updateUnlessTold(CallRecorder recorder) {
      if (toldFor != inUse && inUse.length > 0) {
        update(recorder);
      }
    }

    public void update(CallRecorder recorder) {
      for (Copy copy : inUse) {
        try {
          SpanApi api = copy.broken ? null : copy.api();
          allTell = api != null && api.hasDefaultStorage;
          if (api != null && read(api, recorder)) {
            return;
          }
        } catch (VirtualMachineError e) {
          throw e;
        } catch (Throwable e) {
          copy.broken = true;
          if (!copy.isUnloaded()) {
            Notices.once("application span", "cannot read the application's span (" + e + ")");
          }
        }
      }
      spanId = null;
      leaveState();
      recorder.applicationSpan(0, 0, 0, false, List.of());
    }

    @SuppressWarnings("ReferenceEquality") // a span hands out the same strings each time
    private boolean read(SpanApi api, CallRecorder recorder) throws Throwable {
      Object current = api.current();
      Object context = api.context(current);
      if (!api.isValid(context)) {
        return false;
      }
      String span = api.spanId(context);
      String trace = api.traceId(context);
      int count = SpanLinks.count(current);
      if (span != spanId || trace != traceId || count != links) {
        long traceLow = word(trace, 16);
        long id = word(span, 0);
        leaveState();
        Object state = api.state(context);
        if (state != null) {
          entered = TraceStates.RECENT.enter(traceLow, id, textOf(state, api));
        }
        recorder.applicationSpan(
            word(trace, 0),
            traceLow,
            id,
            api.isSampled(context),
            count == 0 ? List.of() : linksOf(current, span, count, api));
        links = count;
        spanId = span;
        traceId = trace;
      }
      return true;
    }

    private void leaveState() {
      if (entered != null) {
        entered.leave();
        entered = null;
      }
    }

    private String textOf(Object state, SpanApi api) throws Throwable {
      if (!lastState.refersTo(state)) {
        WeakReference<Object> next = new WeakReference<>(state);
        lastStateText = api.textOf(state);
        lastState = next;
      }
      return lastStateText;
    }

    private List<Event.Link> linksOf(Object span, String id, int count, SpanApi api)
        throws Throwable {
      if (count != linkedCount || !id.equals(linkedSpanId)) {
        linked = SpanLinks.of(span, api);
        linkedSpanId = id;
        linkedCount = count;
      }
      return linked;
    }

    private static long word(String hex, int start) {
      long word = 0;
      for (int i = start; i < start + 16; i++) { // several times quicker than the JDK's parser
        char digit = hex.charAt(i);
        word = word << 4 | ((digit & 0xf) + 9 * (digit >> 6));
      }
      return word;
    }
  }
}
