package io.gpuspan.hooks;

import java.lang.ref.PhantomReference;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Watches the Java objects that stand for GPU objects, and tells an object's owner if its handle is
 * collected before it is released. It keeps no handle alive and never causes a collection. A
 * release needs no call here, whichever wrapper it goes through.
 */
public final class Handles {
  /** The latest so many are watched. */
  private static final int ROOM = 4096;

  /** A walk takes time in proportion to the heap, and the exit must not be held up. */
  private static final long LARGEST_WALKED_HEAP = 128 << 20;

  private static final AtomicReferenceArray<@Nullable Watch> WATCHES =
      new AtomicReferenceArray<>(ROOM);
  private static final AtomicInteger NEXT = new AtomicInteger();

  private static final ClassValue<Kind> KINDS =
      new ClassValue<>() {
        @Override
        protected Kind computeValue(Class<?> type) {
          return new Kind();
        }
      };

  private static final class Kind {
    volatile boolean isCopied;
  }

  private static final class Watch extends PhantomReference<Object> {
    final long ticket;
    final Kind kind;
    boolean wasCollected;

    Watch(Object handle, long ticket) {
      super(handle, null);
      this.ticket = ticket;
      kind = KINDS.get(handle.getClass());
    }
  }

  private Handles() {}

  /** Call it before what may or may not make an object, so that no earlier one is taken for it. */
  public static void expect() {
    if (NativeCore.isStarted) {
      takeTicket();
    }
  }

  /**
   * Takes this for the only handle of the object that the thread has just made, which is the last
   * that it gave to {@code gs_count_object} and {@code gs_file_object}.
   */
  public static void watch(Object handle) {
    long ticket = NativeCore.isStarted ? takeTicket() : 0;
    if (ticket != 0) {
      WATCHES.set(NEXT.getAndIncrement() & (ROOM - 1), new Watch(handle, ticket));
    }
  }

  /** Says that the application takes addresses out of such handles, so their loss tells nothing. */
  public static void distrust(Class<?> type) {
    Kind kind = KINDS.get(type);
    if (!kind.isCopied) {
      kind.isCopied = true;
    }
  }

  /** Tells the owners of collected handles. Until the exit, a cleaner has until the next sweep. */
  public static void sweep(boolean atExit) {
    for (int i = 0; i < ROOM; i++) {
      Watch watch = WATCHES.get(i);
      if (watch == null || !watch.refersTo(null)) {
        continue;
      }
      if (watch.wasCollected || atExit) {
        WATCHES.compareAndSet(i, watch, null);
        tell(watch, false);
      }
      watch.wasCollected = true;
    }
  }

  /**
   * Tells the owners with these indices whether their handles can be reached, as a short program
   * may never have had a collection. It stops the JVM's threads, so it is only for the exit.
   */
  public static void trace(BitSet owners) {
    List<Watch> sought = new ArrayList<>();
    for (int i = 0; i < ROOM && !owners.isEmpty(); i++) {
      Watch watch = WATCHES.get(i);
      int owner = watch == null ? -1 : ownerOf(watch.ticket);
      if (watch != null && owner >= 0 && owners.get(owner)) {
        sought.add(watch);
      }
    }
    Runtime runtime = Runtime.getRuntime();
    boolean[] reachable = new boolean[sought.size()];
    if (!sought.isEmpty()
        && runtime.totalMemory() - runtime.freeMemory() <= LARGEST_WALKED_HEAP
        && findReachable(Watch.class, sought.toArray(), reachable)) {
      Set<Integer> losers = new HashSet<>();
      for (int i = 0; i < reachable.length; i++) {
        if (!reachable[i]) {
          losers.add(ownerOf(sought.get(i).ticket));
          tell(sought.get(i), false);
        }
      }
      for (Watch watch : sought) {
        if (!losers.contains(ownerOf(watch.ticket))) {
          tell(watch, true);
        }
      }
    }
  }

  private static void tell(Watch watch, boolean isHeld) {
    if (isHeld || !watch.kind.isCopied) {
      tellOwner(watch.ticket, isHeld);
    }
  }

  private static native void tellOwner(long ticket, boolean isHeld);

  private static native long takeTicket();

  /** Returns -1 if the object has been released. */
  private static native int ownerOf(long ticket);

  private static native boolean findReachable(Class<?> type, Object[] watches, boolean[] reachable);
}
