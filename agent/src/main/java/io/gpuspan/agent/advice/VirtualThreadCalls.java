package io.gpuspan.agent.advice;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Lends each virtual thread its {@link ThreadCalls} for the length of a call. There can be millions
 * of them, and a {@code ThreadLocal} would leave each with memory of its own for good.
 */
final class VirtualThreadCalls {
  private static final int SLOTS = 256;

  private final Dispatcher factory;
  private final AtomicReferenceArray<@Nullable Thread> borrowers =
      new AtomicReferenceArray<>(SLOTS);

  /** Each is guarded by its slot among the borrowers. */
  private final @Nullable ThreadCalls[] lent = new ThreadCalls[SLOTS];

  /** For the threads that found their slot taken. */
  private final Map<Thread, ThreadCalls> others = new ConcurrentHashMap<>();

  private volatile int purgeAbove = SLOTS;

  VirtualThreadCalls(Dispatcher factory) {
    this.factory = factory;
  }

  /** Returns what the thread has borrowed, if anything. */
  @Nullable ThreadCalls find(Thread thread) {
    int slot = slotOf(thread);
    return borrowers.get(slot) == thread ? lent[slot] : others.get(thread);
  }

  ThreadCalls borrow(Thread thread) {
    int slot = slotOf(thread);
    Thread holder = borrowers.get(slot);
    // A thread can die with a mark that nothing took, if the marked call threw.
    if ((holder == null || !holder.isAlive()) && borrowers.compareAndSet(slot, holder, thread)) {
      ThreadCalls calls = lent[slot];
      if (calls == null || holder != null) {
        lent[slot] = null; // in case there is no memory for the new one
        calls = lent[slot] = factory.newCalls(true);
      }
      return calls;
    }
    if (others.size() > purgeAbove) {
      others.keySet().removeIf(other -> !other.isAlive());
      purgeAbove = 2 * others.size() + SLOTS;
    }
    ThreadCalls calls = factory.newCalls(true);
    others.put(thread, calls);
    return calls;
  }

  void giveBack(Thread thread, boolean isReusable) {
    int slot = slotOf(thread);
    if (borrowers.get(slot) == thread) {
      if (!isReusable) {
        lent[slot] = null;
      }
      borrowers.setRelease(slot, null);
    } else {
      others.remove(thread);
    }
  }

  private static int slotOf(Thread thread) {
    return (int) thread.getId() & (SLOTS - 1);
  }
}
