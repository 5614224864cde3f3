package io.gpuspan.agent.binding.library;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.binding.library.ObjectRow.Role;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.Member;
import io.gpuspan.hooks.LibraryMemory;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Advises the methods that {@link ObjectKind} names, around any advice that gives them a span. */
public final class ObjectTable extends Binding {
  /** So that the table is not loaded in a JVM without these libraries. */
  private static final String[] ROOTS = {"ai/", "org/bytedeco/", "com/aparapi/"};

  private final Map<String, Advice> shared = new ConcurrentHashMap<>();

  @Override
  public boolean advises(String className) {
    for (String root : ROOTS) {
      if (className.startsWith(root) && LibraryMemory.isCounted()) {
        for (ObjectKind kind : ObjectKind.values()) {
          if (kind.row.advises(className)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  @Override
  public @Nullable Advice advise(Member method) {
    return null;
  }

  @Override
  public @Nullable Advice adviseAround(Member method) {
    for (ObjectKind kind : ObjectKind.values()) {
      Role role = kind.row.roleOf(method);
      if (role != null) {
        boolean needsName = role == Role.VIEWS || role == Role.REFUSES;
        String name = needsName ? method.simpleOwner() + "." + method.name() : "";
        String key = role.name() + " " + name;
        if (!shared.containsKey(key)) {
          shared.putIfAbsent(key, new ObjectAdvice(role, kind.row.binding, name));
        }
        return shared.get(key);
      }
    }
    return null;
  }
}
