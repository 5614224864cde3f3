package io.gpuspan.tools.read.run;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.RequestRecord;
import java.io.IOException;
import java.util.List;

/** A sink that takes what the agent wrote of the application's requests too. */
public interface RequestSink {
  /** They may repeat each other, or the application's own spans. */
  default void requests(Attributes resource, List<RequestRecord> records) throws IOException {}
}
