package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.sampling.Sample;
import io.gpuspan.exporter.sampling.Sampler;
import io.gpuspan.model.Notices;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** The sampler and the ledger, as JMX shows them. */
final class Control implements ControlMBean {
  private final Sampler sampler;
  private final SpanLedger ledger;

  private Control(Sampler sampler, SpanLedger ledger) {
    this.sampler = sampler;
    this.ledger = ledger;
  }

  /** Returns the platform's server, unless to ask for it would be the first use of JMX. */
  static @Nullable Object existingServer() {
    return MBeanServerFactory.findMBeanServer(null).isEmpty()
        ? null
        : ManagementFactory.getPlatformMBeanServer();
  }

  static void register(Object server, Sampler sampler, SpanLedger ledger) {
    try {
      ((MBeanServer) server)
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
