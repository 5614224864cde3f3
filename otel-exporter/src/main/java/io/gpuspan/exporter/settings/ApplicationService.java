package io.gpuspan.exporter.settings;

import io.gpuspan.model.Notices;
import org.jspecify.annotations.Nullable;

/** The name that the application has given its service. It may come after the first GPU call. */
public final class ApplicationService {
  private static volatile @Nullable String expected;
  private static volatile @Nullable String traced;
  private static volatile @Nullable String other;
  private static volatile boolean isNew;

  private ApplicationService() {}

  /** Takes a name from the application's settings, which holds until a tracer has one. */
  public static synchronized void expect(@Nullable String name) {
    if (expected == null && name != null && isName(name)) {
      expected = name;
      isNew = true;
    }
  }

  /** Takes the name that a tracer has been given. The first holds. */
  public static synchronized void tracedAs(@Nullable String name) {
    if (name == null || !isName(name) || name.equals(traced)) {
      return;
    }
    if (traced == null) {
      traced = name;
      isNew = true;
    } else {
      other = name;
    }
  }

  /** Leaves out what OpenTelemetry and Brave put in place of a name. */
  private static boolean isName(String name) {
    return !name.isBlank() && !name.equals("unknown") && !name.startsWith("unknown_service");
  }

  /** Returns the name, for spans that no setting names. */
  static @Nullable String name() {
    String name = traced;
    if (other != null) {
      Notices.once(
          "several services",
          "the application's tracers name several services, and all GPU spans go under the first, "
              + name
              + "; choose with the option service");
    }
    return name != null ? name : expected;
  }

  /** Whether the name may have changed since this was last asked. */
  public static boolean takeNews() {
    if (!isNew) {
      return false;
    }
    isNew = false;
    return true;
  }
}
