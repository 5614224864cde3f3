package io.gpuspan.exporter.sampling;

/** A rate limit driven by the work's own times, so that draining late changes no decision. */
final class TokenBucket {
  private final double perNanosecond;
  private final double capacity;
  private double tokens;
  private boolean used;
  private long refilledAt;

  TokenBucket(double perSecond, double capacity) {
    this.perNanosecond = perSecond / 1e9;
    this.capacity = capacity;
    this.tokens = capacity;
  }

  /** Pays the cost, into debt if need be, provided that one token more than the floor is left. */
  boolean take(long now, double floor, double cost) {
    if (!used || now - refilledAt > 0) {
      tokens = used ? Math.min(capacity, tokens + (now - refilledAt) * perNanosecond) : tokens;
      refilledAt = now;
      used = true;
    }
    if (tokens < floor + 1) {
      return false;
    }
    tokens -= cost;
    return true;
  }
}
