package io.gpuspan.agent.instrument;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.model.Libraries;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks all bindings as one. The first with an answer wins. */
final class Bindings {
  private final Binding[] all;
  final byte[][] callerHints;

  /** Those, and the supertypes' hints. A class that has none needs no second look. */
  final byte[][] allHints;

  final Libraries libraries;

  Bindings(List<Binding> bindings, List<String> usersLibraries) {
    all = bindings.toArray(new Binding[0]);
    List<byte[]> hints = new ArrayList<>();
    List<String> names = new ArrayList<>(Libraries.RUNTIMES);
    names.addAll(usersLibraries);
    for (Binding binding : all) {
      names.addAll(binding.libraries());
      for (String hint : binding.callerHints()) {
        hints.add(hint.getBytes(StandardCharsets.UTF_8));
      }
    }
    callerHints = hints.toArray(new byte[0][]);
    for (Binding binding : all) {
      for (String hint : binding.supertypeHints()) {
        hints.add(hint.getBytes(StandardCharsets.UTF_8));
      }
    }
    allHints = hints.toArray(new byte[0][]);
    libraries = new Libraries(names);
  }

  boolean advise(String className) {
    for (Binding binding : all) {
      if (binding.advises(className)) {
        return true;
      }
    }
    return false;
  }

  /** Tells the bindings that want to know of a class's direct supertypes. */
  void announce(String className, List<String> supertypes) {
    for (Binding binding : all) {
      for (String hint : binding.supertypeHints()) {
        for (String supertype : supertypes) {
          if (supertype.endsWith(hint)) {
            binding.foundSubtype(className);
          }
        }
      }
    }
  }

  /** Tells of a class that was loaded before the agent. Returns whether to rewrite it now. */
  boolean missed(String className) {
    boolean rewrites = false;
    for (Binding binding : all) {
      if (binding.advises(className)) {
        binding.missed(className);
        rewrites |= binding.rewritesLoadedClasses();
      }
    }
    return rewrites;
  }

  @Nullable Advice adviceFor(Member method) {
    for (Binding binding : all) {
      Advice advice = binding.advises(method.owner()) ? binding.advise(method) : null;
      if (advice != null) {
        return advice;
      }
    }
    return null;
  }

  @Nullable Advice adviceAround(Member method) {
    for (Binding binding : all) {
      Advice advice = binding.advises(method.owner()) ? binding.adviseAround(method) : null;
      if (advice != null) {
        return advice;
      }
    }
    return null;
  }

  @Nullable Advice adviceForNativeCall(Member callee, ConstantPool calleeConstants) {
    for (Binding binding : all) {
      Advice advice = binding.adviseNativeCall(callee, calleeConstants);
      if (advice != null) {
        return advice;
      }
    }
    return null;
  }

  boolean isInLibrary(Member method) {
    return libraries.contain(method.owner().replace('/', '.') + "." + method.name());
  }

  boolean mark(Member callee) {
    for (Binding binding : all) {
      if (binding.marks(callee)) {
        return true;
      }
    }
    return false;
  }
}
