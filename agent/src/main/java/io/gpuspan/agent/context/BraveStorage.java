package io.gpuspan.agent.context;

import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * A {@code CurrentTraceContext} that one of Brave's tracers uses, and the older ones behind it.
 * Brave has no global one, and none is kept from being collected.
 */
final class BraveStorage {
  /** An application can make tracers without end. */
  private static final int MAX_STORAGES = 16;

  final @Nullable BraveStorage next;

  /** Whether its span, and that of each older one, changes only where a scope's advice runs. */
  final boolean areAllDefault;

  private final WeakReference<Object> storage;
  private final WeakReference<BraveApi> api;

  private BraveStorage(Object storage, BraveApi api, @Nullable BraveStorage next) {
    this.storage = new WeakReference<>(storage);
    this.api = new WeakReference<>(api);
    this.next = next;
    String type = storage.getClass().getName();
    areAllDefault =
        (next == null || next.areAllDefault)
            && (type.endsWith("brave.propagation.ThreadLocalCurrentTraceContext")
                || type.endsWith("brave.propagation.CurrentTraceContext$Default"));
  }

  /** Returns a chain that has the storage of this {@code Tracing} too. */
  static BraveStorage add(Object tracing, @Nullable BraveStorage older) throws Throwable {
    BraveApi api = BraveApi.OF_CLASS.get(tracing.getClass());
    Object storage = api.storageOf(tracing);
    return new BraveStorage(storage, api, inUse(older, storage, MAX_STORAGES - 1));
  }

  @SuppressWarnings("ReferenceEquality")
  private static @Nullable BraveStorage inUse(@Nullable BraveStorage link, Object but, int room) {
    if (link == null || room == 0) {
      return null;
    }
    Object storage = link.storage.get();
    BraveApi api = link.api.get();
    return storage == null || api == null || storage == but
        ? inUse(link.next, but, room)
        : new BraveStorage(storage, api, inUse(link.next, but, room - 1));
  }

  /** Passes on the thread's current span, or returns false if this storage has none. */
  boolean read(CurrentSpan into, boolean seeksBaggage) throws Throwable {
    Object storage = this.storage.get();
    BraveApi api = this.api.get();
    Object context = storage == null || api == null ? null : api.current(storage);
    if (api == null || context == null) {
      return false;
    }
    into.set(
        api.traceHigh(context), api.traceLow(context), api.spanId(context), api.isSampled(context));
    if (seeksBaggage) {
      api.readBaggage(context, into.account.baggage());
    }
    return true;
  }

  /** Leaves a storage that has failed alone from now on. */
  void forget() {
    storage.clear();
  }
}
