package io.gpuspan.e2e.agent;

/**
 * Lets an application tell its test where a call is made. It writes a label and the line into the
 * thread's name, which each java span carries. {@link Labelled} reads it back.
 */
public final class Lines {
  private Lines() {}

  /** Labels the calls that follow, the first of which is on the next line. */
  public static void next(String label) {
    int line = new Throwable().getStackTrace()[1].getLineNumber();
    Thread.currentThread().setName(label + ":" + (line + 1));
  }

  public static void done() {
    Thread.currentThread().setName("unlabelled");
  }
}
