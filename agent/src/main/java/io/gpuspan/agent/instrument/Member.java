package io.gpuspan.agent.instrument;

import java.lang.reflect.Modifier;
import net.bytebuddy.jar.asm.Opcodes;

/**
 * A method as a class file describes it.
 *
 * @param owner its class, with slashes
 * @param access its modifiers, or 0 where only a call of it is in sight
 */
public record Member(String owner, String name, String descriptor, int access) {
  public boolean isPublic() {
    return Modifier.isPublic(access);
  }

  public boolean isStatic() {
    return Modifier.isStatic(access);
  }

  public boolean isNative() {
    return Modifier.isNative(access);
  }

  public boolean isAbstract() {
    return Modifier.isAbstract(access);
  }

  public boolean isBridge() {
    return (access & Opcodes.ACC_BRIDGE) != 0;
  }

  public boolean isConstructor() {
    return name.equals("<init>");
  }

  /** Returns its class's name without the package or enclosing classes. */
  public String simpleOwner() {
    String name = withoutScalaSuffix(owner);
    return name.substring(Math.max(name.lastIndexOf('/'), name.lastIndexOf('$')) + 1);
  }

  /** The class of Scala's {@code object Job} is {@code Job$}. */
  public static String withoutScalaSuffix(String className) {
    boolean hasOne = className.length() > 1 && className.endsWith("$");
    return hasOne ? className.substring(0, className.length() - 1) : className;
  }
}
