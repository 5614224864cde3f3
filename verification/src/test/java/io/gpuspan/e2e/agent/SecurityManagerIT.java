package io.gpuspan.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jocl.CL;
import org.junit.jupiter.api.Test;

/** Java 24 has abolished Security Managers, so this runs on 17 alone. */
@SuppressWarnings("removal")
class SecurityManagerIT {
  /** Calls JOCL, and shows that it gains no permission by that. */
  static final class App {
    public static void main(String[] arguments) {
      Device device = Device.open();
      if (arguments.length > 0) {
        System.setSecurityManager(new SecurityManager());
      }
      CL.clFlush(device.queue());
      CL.clFinish(device.queue());
      try {
        System.getenv("HOME");
      } catch (SecurityException e) {
        System.out.println("refused");
      }
      System.exit(3);
    }
  }

  private static final String FOR_JOCL =
      """
      grant {
        permission java.io.FilePermission "<<ALL FILES>>", "read,write,delete";
        permission java.util.PropertyPermission "*", "read";
        permission java.lang.RuntimePermission "loadLibrary.*";
        permission java.lang.RuntimePermission "modifyThread";
      };
      """;

  @Test
  void withoutAGrantTheApplicationRunsOnAndTheLineHasTheGrantThatWorks() throws IOException {
    Result refused = under(FOR_JOCL).flags("-Djava.security.manager").run().assertExit(3);

    assertThat(refused.stdout()).isEqualToIgnoringNewLines("refused");
    assertThat(refused.notices()).singleElement().asString().contains("Security Manager forbids");

    String grant = refused.notices().get(0).replaceFirst(".*policy: ", "");
    assertTraced(under(FOR_JOCL + grant).flags("-Djava.security.manager").run());
  }

  @Test
  void aManagerThatComesLaterNeedsNoGrant() throws IOException {
    assertTraced(under("", "later").run());
  }

  private static Jvm under(String policy, Object... arguments) throws IOException {
    Jvm jvm = Jvm.app(Jdk.JDK17, App.class, arguments);
    Path file = Files.writeString(jvm.folder().resolve("policy"), policy);
    return jvm.flags("-Djava.security.policy=" + file);
  }

  private static void assertTraced(Result result) {
    assertThat(result.assertExit(3).stdout()).isEqualToIgnoringNewLines("refused");
    assertThat(result.notices()).isEmpty();
    Span finish = result.spans().assertContract().layer("api").named("clFinish").single();
    assertThat(finish.parent().text("code.function.name")).endsWith("App.main");
  }
}
