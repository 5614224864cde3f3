package io.gpuspan.agent.binding.aparapi;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.Call;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Overhears what Aparapi learns about OpenCL on this machine. Asking would make more GPU calls. */
final class Installation {
  private static final String VERSION_FILE =
      "/META-INF/maven/com.aparapi/aparapi-jni/pom.properties";

  /** The releases that pass over a platform unless it says OpenCL 1.1, 1.2, 2.0 or 2.1. */
  private static final String OLD_VERSIONS = "1\\.([0-3]\\.\\d+|4\\.[0-2])";

  private static volatile @Nullable String loadError;
  private static volatile boolean lacksLibrary;
  private static volatile boolean searched;
  private static volatile boolean found;

  static final Advice LIBRARY_LOADS =
      new Advice() {
        @Override
        protected void threw(Call call, Throwable thrown) {
          loadError = thrown.getMessage();
        }
      };

  static final Advice LIBRARY_CHECKED =
      new Advice() {
        @Override
        protected void returned(Call call, long isAvailable) {
          lacksLibrary = isAvailable == 0;
        }
      };

  static final Advice DEVICES_LISTED =
      new Advice() {
        @Override
        protected @Nullable Object returned(Call call, @Nullable Object result) {
          if (result instanceof List<?> devices && !devices.isEmpty()) {
            found = true;
          }
          searched = true;
          return result;
        }
      };

  private Installation() {}

  static boolean lacksLibrary() {
    return lacksLibrary;
  }

  static boolean lacksDevices() {
    return searched && !found;
  }

  /** Returns what the dynamic loader said of Aparapi's library, if it failed. */
  static @Nullable String loadError() {
    return loadError;
  }

  /** Returns the version of the aparapi-jni that a kernel uses, if that is older than 1.4.3. */
  static @Nullable String oldNativeVersion(Class<?> kernel) {
    Properties maven = new Properties();
    try (InputStream in = kernel.getResourceAsStream(VERSION_FILE)) {
      if (in != null) {
        maven.load(in);
      }
    } catch (IOException e) {
      return null;
    }
    String version = maven.getProperty("version", "");
    return version.matches(OLD_VERSIONS) ? version : null;
  }
}
