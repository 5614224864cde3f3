package io.gpuspan.agent.context;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/**
 * Helps the classes that call into a copy of a tracer. Each of those is defined anew for each copy,
 * since the JIT compiler inlines only a handle that is a constant.
 */
final class Handles {
  private Handles() {}

  /** Defines one of them for a class of that copy, and returns an instance. */
  static Object define(String name, Class<?> subject) {
    try (InputStream in = Handles.class.getResourceAsStream(name + ".class")) {
      return MethodHandles.lookup()
          .defineHiddenClassWithClassData(in.readAllBytes(), subject, true)
          .lookupClass()
          .getDeclaredConstructor()
          .newInstance();
    } catch (IOException | ReflectiveOperationException | ExceptionInInitializerError e) {
      throw new IllegalStateException("unknown version of the API: " + e.getCause(), e);
    }
  }

  /** Returns the class that the caller was defined for. */
  static Class<?> subject(MethodHandles.Lookup caller) {
    try {
      return MethodHandles.classData(caller, "_", Class.class);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Finds a class of the same copy, by the part of its name after {@code opentelemetry.}. */
  static Class<?> beside(Class<?> type, String name) {
    return beside(type, "opentelemetry.", name);
  }

  /** The same for any library, by the last package that all its classes share. */
  static Class<?> beside(Class<?> type, String root, String name) {
    String own = type.getName();
    String prefix = own.substring(0, own.lastIndexOf(root)) + root;
    try {
      return Class.forName(prefix + name, false, type.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Finds the last of a chain of getters. */
  static MethodHandle getter(Class<?> type, String... getters) {
    try {
      for (int i = 0; i < getters.length - 1; i++) {
        type = type.getMethod(getters[i]).getReturnType();
      }
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
    return method(type, getters[getters.length - 1]);
  }

  static MethodHandle method(Class<?> type, String name, Class<?>... parameters) {
    try {
      Method method = type.getMethod(name, parameters);
      return erased(MethodHandles.publicLookup().unreflect(method));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  static MethodHandle field(Class<?> type, String name) {
    try {
      Field field = type.getDeclaredField(name);
      field.setAccessible(true);
      return erased(MethodHandles.lookup().unreflectGetter(field));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static MethodHandle erased(MethodHandle handle) {
    return handle.asType(handle.type().erase());
  }
}
