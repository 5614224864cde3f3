package io.gpuspan.tools.read.timeline;

import java.io.IOException;

/** The next stage of reading. */
public interface NextStage<T> {
  void accept(T item) throws IOException;
}
