package io.gpuspan.exporter.otlp;

import java.util.logging.Level;

/**
 * Takes the place of {@code java.util.logging.Logger} in the jar's libraries, by a relocation in
 * the build. The real one would put their stack traces in the application's log, and start the log
 * manager before an application server has chosen its own. Failures are reported as notices.
 */
@SuppressWarnings("UnusedVariable")
public final class SilentLogger {
  private static final SilentLogger INSTANCE = new SilentLogger();

  private SilentLogger() {}

  public static SilentLogger getLogger(String name) {
    return INSTANCE;
  }

  public boolean isLoggable(Level level) {
    return false;
  }

  public void fine(String message) {}

  public void info(String message) {}

  public void warning(String message) {}

  public void log(Level level, String message) {}

  public void log(Level level, String message, Object parameter) {}

  public void log(Level level, String message, Object[] parameters) {}

  public void log(Level level, String message, Throwable thrown) {}
}
