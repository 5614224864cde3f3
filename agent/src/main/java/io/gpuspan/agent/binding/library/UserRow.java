package io.gpuspan.agent.binding.library;

import io.gpuspan.agent.instrument.Member;
import io.gpuspan.model.Notices;
import org.jspecify.annotations.Nullable;

/** An entry of the {@code methods} option. Its spans have no {@code gpu.binding}. */
final class UserRow extends Row {
  /** Each name takes room in tables that never shrink, and time to rewrite its methods. */
  private static final int MAX_NAMES = 2000;

  /** Advice runs on these classes, which therefore cannot be advised. */
  private static final String[] NEVER = {
    "java.*", "jdk.*", "io.gpuspan.boot.*", "io.opentelemetry.context.*", "io.opentelemetry.api.*"
  };

  /** The rest of the JDK, other agents, the runtimes of other languages, and Spark. */
  private static final String[] NOT_BY_WILDCARD =
      ("javax.* sun.* com.sun.* org.w3c.dom.* org.xml.sax.* org.ietf.jgss.* org.jcp.xml.*"
              + " netscape.javascript.* io.opentelemetry.* net.bytebuddy.* org.jacoco.agent.*"
              + " scala.* kotlin.* clojure.lang.* groovy.lang.* org.codehaus.groovy.*"
              + " org.apache.spark.* org.sparkproject.*")
          .split(" ", -1);

  /** A span around {@code main} would swallow every request, and the JVM calls the others. */
  private static final String NOT_BY_METHOD_WILDCARD = "main finalize equals hashCode toString";

  /** The entry as the user is told of it. */
  final String text;

  /** The class's simple name if the entry has no wildcard, or else null. */
  final @Nullable String exactClass;

  volatile boolean matched;

  private final boolean classHasWildcard;

  private UserRow(String type, String method) {
    super(null, "", type, method);
    text = type + "#" + method;
    classHasWildcard = Glob.hasWildcard(type);
    exactClass = Glob.hasWildcard(text) ? null : type.substring(type.lastIndexOf('.') + 1);
    // "Every method" includes the getters, which need no GPU and would crowd their callers' spans.
    boolean namesAll = method.replace("*", "").isEmpty();
    mayMissGpu = !namesAll;
    nests = !namesAll;
    ofAnyAccess();
    if (Glob.hasWildcard(method)) {
      except(NOT_BY_METHOD_WILDCARD);
    }
  }

  /** Reads {@code pkg.Class#method}. For anything else it tells the user, and returns null. */
  static @Nullable UserRow parse(String typed) {
    String entry = typed.endsWith("()") ? typed.substring(0, typed.length() - 2) : typed;
    int hash = entry.indexOf('#');
    String type = entry.substring(0, Math.max(hash, 0));
    String method = entry.substring(hash + 1);
    boolean isGood = isNameOrGlob(method);
    for (String part : type.split("\\.", -1)) {
      isGood &= isNameOrGlob(part);
    }
    if (isGood) {
      return new UserRow(Member.withoutScalaSuffix(type).replace('$', '.'), method);
    }
    Notices.say(
        "methods= skips \"" + typed + "\": write Class#method, as in com.acme.Model#predict*");
    return null;
  }

  private static boolean isNameOrGlob(String text) {
    for (int i = 0; i < text.length(); i++) {
      char letter = text.charAt(i);
      if (!Character.isJavaIdentifierPart(letter) && letter != '*' && letter != '?') {
        return false;
      }
    }
    return !text.isEmpty();
  }

  @Override
  boolean hasClass(String className) {
    return super.hasClass(Member.withoutScalaSuffix(className))
        && !Glob.anyMatches(NEVER, className)
        && !(classHasWildcard && isNotTheUsers(className))
        && hasRoom();
  }

  /**
   * A native method has to be renamed. That changes a class's default {@code serialVersionUID} and
   * breaks JNA's direct mapping, which a wildcard must not do to a class that nobody thought of.
   */
  @Override
  boolean has(Member method) {
    return super.has(method) && (exactClass != null || !method.isNative());
  }

  private static boolean isNotTheUsers(String className) {
    boolean isGenerated = className.contains("$$") || className.contains("$Proxy");
    return isGenerated || Glob.anyMatches(NOT_BY_WILDCARD, className);
  }

  private boolean hasRoom() {
    if (spanNames() < MAX_NAMES) {
      return true;
    }
    Notices.once(
        "methods " + text,
        "methods= matches over "
            + MAX_NAMES
            + " methods for "
            + text
            + "; the rest get no span, so name fewer");
    return false;
  }

  @Override
  boolean takesSynthetic() {
    return exactClass != null;
  }

  /** An application can have its own storage for OpenTelemetry's context, which the agent reads. */
  @Override
  boolean mayReenter() {
    return exactClass == null;
  }
}
