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
  /** The latest so many are watched, and as many that were still live when their turn was over. */
  private static final int RING = 4096;

  private static final int ROOM = 2 * RING;

  // As in gs_handle_news.
  private static final int LOST = 0;
  private static final int HELD = 1;
  private static final int HELD_AT_EXIT = 2;

  /** A walk takes time in proportion to the heap, and the exit must not be held up. */
  private static final long LARGEST_WALKED_HEAP = 128 << 20;

  private static final AtomicReferenceArray<@Nullable Watch> WATCHES =
      new AtomicReferenceArray<>(ROOM);
  private static final AtomicInteger NEXT = new AtomicInteger();
  private static final AtomicInteger NEXT_SURVIVOR = new AtomicInteger();

  /** The next collection clears it. */
  private static PhantomReference<Object> canary = new PhantomReference<>(new Object(), null);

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

    // By the last sweep.
    boolean wasSeen;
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
    if (ticket == 0) {
      return;
    }
    Watch old = WATCHES.getAndSet(NEXT.getAndIncrement() & (RING - 1), new Watch(handle, ticket));
    if (old != null && ownerOf(old.ticket) >= 0) {
      WATCHES.set(RING + (NEXT_SURVIVOR.getAndIncrement() & (RING - 1)), old);
    }
  }

  /** Says that the application takes addresses out of such handles, so their loss tells nothing. */
  public static void distrust(Class<?> type) {
    Kind kind = KINDS.get(type);
    if (!kind.isCopied) {
      kind.isCopied = true;
    }
  }

  /**
   * Tells the owners which handles a collection has taken, and which it has left. A cleaner has
   * until the next sweep. It is no loss if the application lets go of its handles as it ends.
   */
  public static synchronized void sweep() {
    boolean hasCollected = canary.refersTo(null);
    if (hasCollected) {
      canary = new PhantomReference<>(new Object(), null);
    }
    boolean isExiting = isExiting();
    for (int i = 0; i < ROOM; i++) {
      Watch watch = WATCHES.get(i);
      if (watch == null) {
        continue;
      }
      if (watch.wasCollected) {
        WATCHES.compareAndSet(i, watch, null);
        tell(watch, LOST);
      } else if (watch.refersTo(null)) {
        watch.wasCollected = !isExiting;
      } else if (hasCollected && watch.wasSeen && !isExiting) {
        tell(watch, HELD);
      }
      watch.wasSeen = true;
    }
  }

  /** Nothing else tells that the application's shutdown hooks have begun. */
  private static boolean isExiting() {
    try {
      return Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
    } catch (IllegalStateException exiting) {
      return true;
    } catch (SecurityException unknown) {
      return false;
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
    boolean isWalked =
        !sought.isEmpty()
            && runtime.totalMemory() - runtime.freeMemory() <= LARGEST_WALKED_HEAP
            && findReachable(Watch.class, sought.toArray(), reachable);
    Set<Integer> losers = new HashSet<>();
    for (int i = 0; i < reachable.length; i++) {
      Watch watch = sought.get(i);
      if (isWalked ? !reachable[i] : watch.refersTo(null)) {
        losers.add(ownerOf(watch.ticket));
        tell(watch, LOST);
      }
    }
    for (Watch watch : sought) {
      if (isWalked && !losers.contains(ownerOf(watch.ticket))) {
        tell(watch, HELD_AT_EXIT);
      }
    }
  }

  private static void tell(Watch watch, int news) {
    if (news == HELD_AT_EXIT || !watch.kind.isCopied) {
      tellOwner(watch.ticket, news);
    }
  }

  private static native void tellOwner(long ticket, int news);

  private static native long takeTicket();

  /** Returns -1 if the object has been released. */
  private static native int ownerOf(long ticket);

  private static native boolean findReachable(Class<?> type, Object[] watches, boolean[] reachable);
}
