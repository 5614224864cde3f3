package io.gpuspan.tools.report.requests;

import io.gpuspan.tools.read.run.ApplicationSpan.Source;
import io.gpuspan.tools.report.figures.BoundedGroups;
import java.util.HashMap;
import java.util.Map;

/**
 * The agent and the application may have different names for a service. A request that both wrote
 * shows that, and those that only the agent wrote then go by the application's name too.
 */
final class ServiceNames {
  private final Map<String, String> ofApplication = new HashMap<>();

  void areOne(String agents, String applications) {
    if (ofApplication.size() < BoundedGroups.LIMIT) {
      ofApplication.putIfAbsent(agents, applications);
    }
  }

  Request.Kind rename(Request.Kind kind) {
    return new Request.Kind(
        ofApplication.getOrDefault(kind.service(), kind.service()), kind.name());
  }

  Request rename(Request request) {
    return request.source() == Source.APPLICATION ? request : request.as(rename(request.kind()));
  }
}
