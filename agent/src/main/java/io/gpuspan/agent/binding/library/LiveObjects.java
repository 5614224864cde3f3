package io.gpuspan.agent.binding.library;

import io.gpuspan.agent.advice.Call;
import io.gpuspan.agent.binding.library.ObjectKind.Storage;
import io.gpuspan.hooks.Handles;
import io.gpuspan.hooks.LibraryMemory;
import io.gpuspan.hooks.record.Record;
import io.gpuspan.hooks.record.Symbols;
import io.gpuspan.model.Notices;
import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What each object of one {@link ObjectKind} held when it was last seen. Memory that several share
 * counts once, until the last of them lets go. No library's code runs under the lock.
 */
final class LiveObjects {
  private static final int MAX_OBJECTS = 1 << 18;

  /** Starts with the first object. The core knows the collector's frees by its thread's name. */
  private static final class Collected {
    static final Cleaner CLEANER = Cleaner.create();
  }

  private static final List<LiveObjects> ALL = all();

  private static final ClassValue<List<LiveObjects>> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected List<LiveObjects> computeValue(Class<?> type) {
          for (Class<?> at = type; at != null; at = at.getSuperclass()) {
            for (LiveObjects objects : ALL) {
              if (objects.kind.row.className.equals(at.getName())) {
                return List.of(objects);
              }
            }
          }
          return List.of();
        }
      };

  private static final class Block {
    final Storage storage;
    final long id;
    int holders;

    /** Keeps {@link Handles} from taking a closed object for a lost one while its views live on. */
    @SuppressWarnings("UnusedVariable")
    @Nullable Object closedMaker;

    Block(Storage storage, long id) {
      this.storage = storage;
      this.id = id;
    }
  }

  /** A phantom, so that a finalizer's {@code close} still finds it. */
  private final class Entry extends PhantomReference<Object> implements Runnable {
    final int hash;
    final Cleaner.Cleanable cleanable;
    @Nullable Entry next;
    @Nullable Block block;
    int site;
    boolean isMaker;

    Entry(Object object) {
      super(object, null);
      hash = System.identityHashCode(object);
      cleanable = Collected.CLEANER.register(object, this);
    }

    /** Runs once it is closed or collected. */
    @Override
    public void run() {
      remove(this);
    }
  }

  final ObjectKind kind;
  private final Map<Integer, Entry> byHash = new HashMap<>();
  private final Map<Long, Block> byAddress = new HashMap<>();
  private volatile boolean isUnreadable;
  private int name;

  private LiveObjects(ObjectKind kind) {
    this.kind = kind;
  }

  private static List<LiveObjects> all() {
    List<LiveObjects> all = new ArrayList<>();
    for (ObjectKind kind : ObjectKind.values()) {
      all.add(new LiveObjects(kind));
    }
    return all;
  }

  /** Returns null if such objects are not counted. */
  static @Nullable LiveObjects of(Object object) {
    List<LiveObjects> found = OF_CLASS.get(object.getClass());
    return found.isEmpty() || found.get(0).isUnreadable ? null : found.get(0);
  }

  /**
   * Brings the count up to date with what the object holds now.
   *
   * @param isResult whether an operation on another object has made it
   */
  void look(Call call, Object object, boolean isResult) {
    Storage storage = read(object);
    if (storage == null) {
      forget(object);
      return;
    }
    Entry entry;
    int site;
    synchronized (this) {
      entry = entryFor(object);
      if (entry == null || (entry.block != null && entry.block.storage.isSameAs(storage))) {
        return;
      }
      letGo(entry, object);
      Block shared = storage.isShared() ? byAddress.get(storage.address()) : null;
      if (shared != null) {
        hold(entry, shared);
        return;
      }
      site = kind.row.isFilledLater ? entry.site : 0;
      name = name == 0 ? Symbols.of(kind.row.name) : name;
    }
    boolean isHere = site == 0;
    if (isHere) {
      site = LibraryMemory.findSite();
    }
    int api = storage.isOnDevice() ? Record.APIS.indexOf(kind.row.api) : 0;
    long id =
        storage.bytes() == 0 && kind.row.isFilledLater
            ? 0
            : LibraryMemory.count(
                site, isHere, name, api, storage.bytes(), call.threadName(), isResult);
    if (id != 0 && !kind.row.isFreedByCollector) {
      Handles.watch(object);
    }
    settle(entry, site, id == 0 ? null : new Block(storage, id));
  }

  private synchronized void settle(Entry entry, int site, @Nullable Block block) {
    entry.site = site;
    if (block == null) {
      return;
    }
    if (entry.block != null || entry.refersTo(null)) { // another thread has counted or closed it
      LibraryMemory.release(block.id, block.storage.bytes());
      return;
    }
    hold(entry, block);
    entry.isMaker = true;
    // The block of a lost object is otherwise never let go of, and would fill the heap.
    if (block.storage.address() != 0 && kind.row.isFreedByCollector) {
      byAddress.put(block.storage.address(), block);
    }
  }

  /** Has a new object share the memory of another. */
  synchronized void addView(Object view, Object base) {
    Entry of = find(base);
    Entry entry = of == null || of.block == null ? null : entryFor(view);
    if (of != null && of.block != null && entry != null && entry.block == null) {
      hold(entry, of.block);
    }
  }

  synchronized void forget(Object object) {
    Entry entry = find(object);
    if (entry != null) {
      letGo(entry, object);
      entry.cleanable.clean();
    }
  }

  private @Nullable Storage read(Object object) {
    try {
      return kind.storage(object);
    } catch (InvocationTargetException e) {
      return null; // as for a tensor that is not defined
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      isUnreadable = true;
      String what = kind.row.className;
      Notices.once(what, "objects of this version of " + what + " are not counted (" + e + ")");
      return null;
    }
  }

  private @Nullable Entry find(Object object) {
    Entry entry = byHash.get(System.identityHashCode(object));
    while (entry != null && !entry.refersTo(object)) {
      entry = entry.next;
    }
    return entry;
  }

  private @Nullable Entry entryFor(Object object) {
    Entry entry = find(object);
    if (entry == null && byHash.size() >= MAX_OBJECTS) {
      Notices.once(
          "many " + kind.row.name,
          "over " + MAX_OBJECTS + " of " + kind.row.className + " are open; more are not counted");
    } else if (entry == null) {
      entry = new Entry(object);
      entry.next = byHash.put(entry.hash, entry);
    }
    return entry;
  }

  private static void hold(Entry entry, Block block) {
    entry.block = block;
    block.holders++;
  }

  private void letGo(Entry entry, @Nullable Object object) {
    Block block = entry.block;
    if (block != null && --block.holders == 0) {
      byAddress.remove(block.storage.address(), block);
      LibraryMemory.release(block.id, block.storage.bytes());
    } else if (block != null && entry.isMaker && !kind.row.isFreedByCollector) {
      block.closedMaker = object;
    }
    entry.block = null;
    entry.isMaker = false;
  }

  /** What a collected object held stays counted, unless the library frees it. */
  @SuppressWarnings("ReferenceEquality")
  private synchronized void remove(Entry entry) {
    if (kind.row.isFreedByCollector) {
      letGo(entry, null);
    }
    entry.clear();
    Entry before = byHash.get(entry.hash);
    if (before == entry && entry.next == null) {
      byHash.remove(entry.hash);
    } else if (before == entry) {
      byHash.put(entry.hash, entry.next);
    }
    for (; before != null; before = before.next) {
      if (before.next == entry) {
        before.next = entry.next;
      }
    }
  }
}
