package io.gpuspan.hooks;

import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.Transport;
import io.gpuspan.model.Layer;
import java.io.IOException;
import java.util.Set;

/** Writes java records into the native rings. The methods are in jvm/transport.c. */
final class NativeTransport implements Transport {
  @SuppressWarnings("EnumOrdinal") // record.h numbers them the same way
  NativeTransport(Set<Layer> layers, long ringBytes, Set<String> optIn) throws IOException {
    int mask = 0;
    for (Layer layer : layers) {
      mask |= 1 << layer.ordinal();
    }
    if (!start(mask, ringBytes, "," + String.join(",", optIn) + ",")) {
      throw new IOException("cannot reserve " + ringBytes + " bytes; lower the buffer option");
    }
  }

  private static native boolean start(int layers, long ringBytes, String options);

  private static native void watchPauses();

  @Override
  public boolean isNative() {
    return true;
  }

  @Override
  public native void attach(long call, long lane, int kernel);

  @Override
  public native boolean detach();

  @Override
  public native void write(
      long head,
      long names,
      long id,
      long parent,
      long lane,
      long start,
      long end,
      long siteAndNote,
      long threadId,
      long threadName,
      long traceHigh,
      long traceLow,
      long applicationSpan);

  @Override
  public native void awaitWake();

  @Override
  public native boolean wake();

  @Override
  public native void stop();

  @Override
  public RecordSource open() {
    watchPauses();
    return NativeSource.open();
  }
}
