package io.gpuspan.tools.read.otlp;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import java.util.ArrayList;
import java.util.List;

/** A span as a file gives it, before it is checked. */
final class Span {
  String traceId = "";
  String traceState = "";
  long id;
  long parent;
  String name = "";
  long start;
  long end;
  Attributes attributes = Attributes.empty();
  boolean isEntry;
  boolean failed;
  String message = "";
  final List<Event.Link> links = new ArrayList<>();
}
