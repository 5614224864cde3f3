package io.gpuspan.hooks.record;

import io.gpuspan.model.profile.Requester;
import java.util.List;

/** A number of {@link Accounts}, and whom it stands for. It is only lent until work claims it. */
public final class Account {
  /** What a thread's context holds. See threads/accounts.h. */
  public final int ticket;

  final Object key;

  // Guarded by the accounts.
  List<Requester> requesters;
  boolean hasWork;

  // A thread that sees this late has its work counted for (others).
  boolean isRevoked;

  Account(int ticket, Object key, List<Requester> requesters) {
    this.ticket = ticket;
    this.key = key;
    this.requesters = requesters;
  }

  public int number() {
    return ticket & (Accounts.LIMIT - 1);
  }

  /** Whether the number has gone to another, so that the requester needs a new account. */
  public boolean isRevoked() {
    return isRevoked;
  }
}
