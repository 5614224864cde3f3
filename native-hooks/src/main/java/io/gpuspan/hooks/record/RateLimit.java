package io.gpuspan.hooks.record;

/** Admits so many units a second after a first burst. The cost of one admission may be a debt. */
public final class RateLimit {
  private final double nsPerUnit;
  private final double burstNs;
  private boolean used;
  private long spentUntil;

  public RateLimit(double perSecond, double burst) {
    nsPerUnit = 1e9 / perSecond;
    burstNs = (burst - 1) * nsPerUnit;
  }

  /** Pays and returns true, unless less than one unit is left. */
  public synchronized boolean take(long now, long units) {
    if (used && spentUntil - now > burstNs) {
      return false;
    }
    pay(now, units);
    return true;
  }

  public synchronized void pay(long now, long units) {
    spentUntil = (used && spentUntil - now > 0 ? spentUntil : now) + (long) (units * nsPerUnit);
    used = true;
  }
}
