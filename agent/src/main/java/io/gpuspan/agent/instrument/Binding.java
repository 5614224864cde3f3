package io.gpuspan.agent.instrument;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.model.Notices;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Java library through which applications reach a GPU. Class names have slashes. Every JVM loads
 * every binding at start-up, so its constructor and {@link #advises} do next to nothing.
 */
public abstract class Binding {
  private final List<String> classes;
  private final List<String> libraries;

  /**
   * Describes a library.
   *
   * @param classes those that it {@link #advises}
   * @param libraries its own packages and classes, with dots. A span's line is never in them
   */
  protected Binding(List<String> classes, String... libraries) {
    this.classes = classes;
    this.libraries = List.of(libraries);
  }

  protected Binding() {
    this(List.of());
  }

  public List<String> libraries() {
    return libraries;
  }

  /** Whether to ask {@link #advise} about a class's methods. */
  public boolean advises(String className) {
    return classes.contains(className);
  }

  /** Returns texts that end the names of the types whose subtypes it wants to hear of. */
  public List<String> supertypeHints() {
    return List.of();
  }

  /** Hears of a class that extends or implements one of those itself, before {@link #advises}. */
  public void foundSubtype(String className) {}

  /** Returns the advice for a method, native or not, or null to leave it as it is. */
  public abstract @Nullable Advice advise(Member method);

  /** Returns advice without a template that goes around whatever other advice the method has. */
  public @Nullable Advice adviseAround(Member method) {
    return null;
  }

  /** Hears of a class that it advises, but that was loaded before the agent. */
  public void missed(String className) {}

  /** Whether to rewrite such a class all the same. Its native methods then stay as they are. */
  public boolean rewritesLoadedClasses() {
    return true;
  }

  /** Says what is lost because a class was loaded before the agent, and how to get it back. */
  public static void tooLate(String className, String loss) {
    Notices.once(
        "late",
        className.replace('/', '.')
            + " was loaded before the agent, so "
            + loss
            + "; make the AOT cache in a run with gpuspan, or give its -javaagent flag first");
  }

  /**
   * Whether to mark a call with its line, which saves walking the stack. Calls to methods named
   * after GPU functions are marked anyway.
   */
  public boolean marks(Member callee) {
    return false;
  }

  /**
   * Returns texts one of which ends a constant in each class with a call that it {@link #marks}.
   */
  public List<String> callerHints() {
    return List.of();
  }

  /**
   * Returns advice to put around a call of a native method, for a method that must itself stay as
   * it is. It is asked about a class's own native methods, and those named after GPU functions.
   */
  public @Nullable Advice adviseNativeCall(Member callee, ConstantPool calleeConstants) {
    return null;
  }
}
