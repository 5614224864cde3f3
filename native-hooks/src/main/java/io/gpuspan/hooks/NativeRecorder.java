package io.gpuspan.hooks;

import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.Recorder;
import io.gpuspan.hooks.record.SampleMode;
import io.gpuspan.model.Layer;
import java.io.IOException;
import java.util.Set;

/** Records through the native library. The methods are in jvm/recorder.c. */
@SuppressWarnings("EnumOrdinal") // the C headers number them the same way
final class NativeRecorder implements Recorder {
  /** Installs the hooks. */
  void start(Set<Layer> layers, long bytes, Set<String> optIn) throws IOException {
    int mask = 0;
    for (Layer layer : layers) {
      mask |= 1 << layer.ordinal();
    }
    if (!install(mask, bytes, "," + String.join(",", optIn) + ",")) {
      throw new IOException("cannot reserve " + bytes + " bytes; lower the buffer option");
    }
  }

  private native boolean install(int layers, long bytes, String options);

  @Override
  public native long enter(
      long lane,
      long shape,
      long names,
      long virtualThread,
      long traceHigh,
      long traceLow,
      long span);

  @Override
  public native boolean exit(
      long lane, long threadId, int threadName, int error, int site, int details, boolean fellBack);

  @Override
  public native void attach(long lane, boolean attached);

  @Override
  public native void unwind(long lane);

  @Override
  public native long now();

  @Override
  public void setPolicy(SampleMode mode, double amount) {
    setMode(mode.ordinal(), amount);
  }

  private native void setMode(int mode, double amount);

  @Override
  public native void setSlowNs(long threshold);

  @Override
  public native void awaitWake();

  @Override
  public native boolean wake();

  @Override
  public native void stop();

  @Override
  public RecordSource open() {
    return NativeSource.open();
  }
}
