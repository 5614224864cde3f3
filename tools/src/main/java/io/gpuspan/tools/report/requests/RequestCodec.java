package io.gpuspan.tools.report.requests;

import io.gpuspan.tools.read.run.ApplicationSpan.Source;
import io.gpuspan.tools.sort.Sortable;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** Keeps requests while they wait to be sorted by one of their figures. */
public final class RequestCodec implements Sortable<Request> {
  private static final List<Request.Coverage> COVERAGES = List.of(Request.Coverage.values());

  private final ToLongFunction<Request> order;

  public RequestCodec(ToLongFunction<Request> order) {
    this.order = order;
  }

  @Override
  public Rank rank(Request request) {
    return new Rank(order.applyAsLong(request), request.startNs(), request.spanId());
  }

  @Override
  public void pack(Request request, ByteBuffer out) {
    Sortable.putText(request.kind().service(), out);
    Sortable.putText(request.kind().name(), out);
    Sortable.putText(request.traceId(), out);
    out.putLong(request.spanId()).putLong(request.startNs()).putLong(request.durationNs());
    out.put((byte) COVERAGES.indexOf(request.coverage()));
    pack(request.parts(), Part.ALL, out);
    pack(request.rest(), Rest.ALL, out);
    out.putLong(request.launches()).putLong(request.copyBytes());
    out.put((byte) Source.ALL.indexOf(request.source()));
  }

  private static <P> void pack(Map<P, Long> parts, List<P> all, ByteBuffer out) {
    out.put((byte) parts.size());
    parts.forEach((part, ns) -> out.put((byte) all.indexOf(part)).putLong(ns));
  }

  @Override
  public Request unpack(ByteBuffer in) {
    return new Request(
        new Request.Kind(Sortable.text(in), Sortable.text(in)),
        Sortable.text(in),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        COVERAGES.get(in.get()),
        unpack(in, Part.ALL, new EnumMap<>(Part.class)),
        unpack(in, Rest.ALL, new EnumMap<>(Rest.class)),
        in.getLong(),
        in.getLong(),
        Source.ALL.get(in.get()));
  }

  private static <P> Map<P, Long> unpack(ByteBuffer in, List<P> all, Map<P, Long> parts) {
    for (int left = in.get(); left > 0; left--) {
      parts.put(all.get(in.get()), in.getLong());
    }
    return parts;
  }
}
