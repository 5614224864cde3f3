package io.gpuspan.model;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * The packages, classes and methods whose frames are not the application's. The agent, its native
 * library (jvm/frames.c) and {@code report} all match them alike.
 */
public final class Libraries {
  /** The JDK, the runtimes of other JVM languages, the frameworks of services, and the agents. */
  public static final List<String> RUNTIMES =
      List.of(
          "java",
          "javax",
          "jdk",
          "sun",
          "com.sun.proxy",
          "scala",
          "kotlin",
          "kotlinx.coroutines",
          "clojure.lang",
          "groovy.lang",
          "org.codehaus.groovy",
          "jakarta",
          "org.springframework",
          "org.apache.catalina",
          "org.apache.coyote",
          "org.apache.tomcat",
          "org.eclipse.jetty",
          "org.glassfish",
          "org.jboss.resteasy",
          "org.jboss.threads",
          "io.undertow",
          "io.netty",
          "io.grpc",
          "io.vertx",
          "io.quarkus",
          "io.micronaut",
          "io.micrometer",
          "reactor.core",
          "reactor.netty",
          "com.sun.net.httpserver",
          "io.opentelemetry.context",
          "io.opentelemetry.javaagent",
          "io.gpuspan.agent",
          "io.gpuspan.hooks");

  private final List<String> names = new ArrayList<>();

  /** Takes names such as {@code com.acme.gpu}, {@code com.acme.*} and {@code com.acme.Gpu#run}. */
  public Libraries(Collection<String> given) {
    for (String item : given) {
      String name = item.replace('/', '.').replace('#', '.');
      int end = name.length();
      while (end > 0 && ".*()".indexOf(name.charAt(end - 1)) >= 0) {
        end--;
      }
      names.add(name.substring(0, end));
    }
  }

  /** Returns each with dots alone. */
  public List<String> names() {
    return names;
  }

  /** Takes a qualified class name, a dot and a method. Nested classes and lambdas are included. */
  public boolean contain(String frame) {
    String function = frame.replace(".lambda$", ".");
    for (String name : names) {
      if (function.startsWith(name)
          && (function.length() == name.length()
              || ".$".indexOf(function.charAt(name.length())) >= 0)) {
        return true;
      }
    }
    return false;
  }
}
