package io.gpuspan.agent.binding.library;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.CarrierAdvice;
import io.gpuspan.agent.instrument.Member;
import io.gpuspan.model.api.CallKind;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * Which methods are entry points, and what their spans say. Unless it is told otherwise, a row
 * takes public methods, whose spans end their batch and are never said to have missed the GPU.
 */
class Row {
  private static final String[] NONE = {};

  final @Nullable String binding;
  CallKind kind = CallKind.SYNCHRONISING;
  boolean mayMissGpu;
  Subject subject = Subject.NONE;

  /** Whether a method gets a span inside another of this row, or is only a step of that one. */
  boolean nests;

  /** Set if the methods only wrap C functions, and so return their status and never park. */
  @Nullable String statusFamily;

  private final String prefix;
  private final String[] classes;
  private final String[] methods;
  private String[] exceptions = NONE;
  private String[] nativeClasses = NONE;
  private String[] nativeMethods = NONE;
  private String parameter = "";
  private boolean anyAccess;
  private boolean onlyNatives;

  /** By the span's name, followed by a space for native methods. */
  private final Map<String, Advice> advice = new ConcurrentHashMap<>();

  /** Takes lists of {@linkplain Glob globs}, separated by spaces. Each class follows the prefix. */
  Row(@Nullable String binding, String prefix, String classes, String methods) {
    this.binding = binding;
    this.prefix = prefix;
    this.classes = prefixed(classes);
    this.methods = words(methods);
  }

  Row except(String methods) {
    exceptions = words(methods);
    return this;
  }

  /** Takes only the overloads with a parameter whose class's simple name starts so. */
  Row taking(String type) {
    parameter = "/" + type;
    return this;
  }

  Row ofAnyAccess() {
    anyAccess = true;
    return this;
  }

  /** Takes the native methods, public or not, and no others. */
  Row natives() {
    onlyNatives = true;
    return ofAnyAccess();
  }

  /** The methods may return before the device is done, so their batch goes on to the next wait. */
  Row asynchronous() {
    kind = CallKind.PLAIN;
    return this;
  }

  /** The methods get a span only if they fail. */
  Row chatty() {
    kind = CallKind.CHATTY;
    return this;
  }

  /** The methods can do their work on the CPU instead. */
  Row mayMissTheGpu() {
    mayMissGpu = true;
    return this;
  }

  /** The methods wrap C functions that return 0 or a status that {@code StatusNames} may know. */
  Row wrapsC(String statusFamily) {
    this.statusFamily = statusFamily;
    return asynchronous();
  }

  Row about(Subject subject) {
    this.subject = subject;
    return this;
  }

  /**
   * Names the native methods of other classes that do the work. On a virtual thread, only their GPU
   * calls and those of the class's own native methods can be put beneath the span.
   */
  Row through(String classes, String methods) {
    nativeClasses = prefixed(classes);
    nativeMethods = words(methods);
    return this;
  }

  /** Whether {@link #advise} may want a method of this class. */
  final boolean advises(String className) {
    return hasClass(className) || Glob.anyMatches(nativeClasses, className);
  }

  boolean hasClass(String className) {
    return Glob.anyMatches(classes, className);
  }

  /** Goes by the names alone, since that is all that a call of a method shows. */
  boolean hasName(Member method) {
    return Glob.anyMatches(methods, method.name())
        && !Glob.anyMatches(exceptions, method.name())
        && hasClass(method.owner());
  }

  boolean has(Member method) {
    int type = method.descriptor().indexOf(parameter);
    return hasName(method)
        && !method.isAbstract()
        && !method.name().startsWith("<")
        && (takesSynthetic() || (method.access() & Opcodes.ACC_SYNTHETIC) == 0)
        && (anyAccess || method.isPublic())
        && (!onlyNatives || method.isNative())
        && type >= 0
        && type < method.descriptor().indexOf(')');
  }

  /** Whether it also takes what a compiler adds, such as bridges and the bodies of lambdas. */
  boolean takesSynthetic() {
    return false;
  }

  /** Whether the methods can block in Java code, where a virtual thread may lose its carrier. */
  final boolean mayPark() {
    return statusFamily == null && !onlyNatives;
  }

  /** Whether the agent could call one of the methods while it begins a span. */
  boolean mayReenter() {
    return false;
  }

  final @Nullable Advice advise(Member method) {
    if (!has(method)) {
      boolean doesTheWork =
          method.isNative()
              && Glob.anyMatches(nativeClasses, method.owner())
              && Glob.anyMatches(nativeMethods, method.name());
      return doesTheWork ? CarrierAdvice.NATIVE_CALL : null;
    }
    String name = method.simpleOwner() + "." + method.name();
    String key = method.isNative() ? name + " " : name;
    if (!advice.containsKey(key)) {
      advice.putIfAbsent(key, new EntryAdvice(this, name, method));
    }
    return advice.get(key);
  }

  /** Whether a span of this name can be this row's. */
  final boolean hasSpan(String name) {
    return advice.containsKey(name);
  }

  final int spanNames() {
    return advice.size();
  }

  private String[] prefixed(String classes) {
    return words(prefix + classes.replace(" ", " " + prefix));
  }

  private static String[] words(String text) {
    return text.split(" ", -1);
  }
}
