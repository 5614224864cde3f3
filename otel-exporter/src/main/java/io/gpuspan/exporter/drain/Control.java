package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.sampling.Sample;
import io.gpuspan.exporter.sampling.Sampler;
import io.gpuspan.model.Notices;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** The sampler and the ledger, as JMX shows them. */
final class Control implements ControlMBean {
  private final Sampler sampler;
  private final SpanLedger ledger;

  private Control(Sampler sampler, SpanLedger ledger) {
    this.sampler = sampler;
    this.ledger = ledger;
  }

  /** Call it only if the runtime has the java.management module. */
  static void register(Sampler sampler, SpanLedger ledger) {
    try {
      ManagementFactory.getPlatformMBeanServer()
          .registerMBean(new Control(sampler, ledger), new ObjectName("io.gpuspan:type=Sampling"));
    } catch (JMException | RuntimeException e) {
      Notices.once("mbean", "sampling cannot be changed through JMX: " + e);
    }
  }

  @Override
  public String getSample() {
    return sampler.sample().toString();
  }

  @Override
  public void setSample(String sample) {
    sampler.sample(Sample.parse(sample));
  }

  @Override
  public double getSlowMillis() {
    return sampler.slowNs() / 1e6;
  }

  @Override
  public void setSlowMillis(double millis) {
    if (!(millis >= 0)) {
      throw new IllegalArgumentException("SlowMillis must be 0 (off) or more, not " + millis);
    }
    sampler.slowNs((long) Math.ceil(millis * 1e6));
  }

  @Override
  public long getSpansSeen() {
    return ledger.totals().seen();
  }

  @Override
  public long getSpansExported() {
    return ledger.totals().exported();
  }

  @Override
  public long getSpansSampledOut() {
    return ledger.totals().sampledOut();
  }

  @Override
  public long getSpansDropped() {
    return ledger.totals().droppedInAll();
  }
}
