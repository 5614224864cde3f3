package io.gpuspan.bench;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** The least program and the least agent, for the cost of start-up. */
public final class NoGpu {
  private NoGpu() {}

  public static void main(String[] args) {
    System.out.println(0);
  }

  public static void premain(String arguments) {}

  /** Any agent makes the JVM build its module graph, in place of reading it from its archive. */
  static String emptyAgentFlag() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", NoGpu.class.getName());
    File jar = File.createTempFile("empty-agent", ".jar");
    jar.deleteOnExit();
    new JarOutputStream(new FileOutputStream(jar), manifest).close();
    return "-javaagent:" + jar;
  }
}
