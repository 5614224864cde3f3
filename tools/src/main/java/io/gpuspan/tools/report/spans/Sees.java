package io.gpuspan.tools.report.spans;

import io.gpuspan.model.Layer;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** The layers whose spans an {@link Analysis} is shown. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Sees {
  Layer[] value();

  /** Whether copies must know their kernel. They then come later than the spans around them. */
  boolean feeds() default false;
}
