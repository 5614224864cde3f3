package io.gpuspan.agent.instrument;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.context.CallSites;
import io.gpuspan.model.api.GpuApi;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks all bindings as one. The first with an answer wins. */
final class Bindings extends CallSites {
  private final Binding[] all;
  final byte[][] callerHints;

  Bindings(List<Binding> bindings) {
    all = bindings.toArray(new Binding[0]);
    List<byte[]> hints = new ArrayList<>();
    for (Binding binding : all) {
      for (String hint : binding.callerHints()) {
        hints.add(hint.getBytes(StandardCharsets.UTF_8));
      }
    }
    callerHints = hints.toArray(new byte[0][]);
  }

  boolean advise(String className) {
    for (Binding binding : all) {
      if (binding.advises(className)) {
        return true;
      }
    }
    return false;
  }

  void missed(String className) {
    for (Binding binding : all) {
      if (binding.advises(className)) {
        binding.missed(className);
      }
    }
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

  @Nullable Advice adviceForNativeCall(Member callee, ConstantPool calleeConstants) {
    for (Binding binding : all) {
      Advice advice = binding.adviseNativeCall(callee, calleeConstants);
      if (advice != null) {
        return advice;
      }
    }
    return null;
  }

  boolean own(String className, String method) {
    for (Binding binding : all) {
      if (binding.owns(className, method)) {
        return true;
      }
    }
    return false;
  }

  boolean mark(Member callee) {
    for (Binding binding : all) {
      if (binding.marks(callee)) {
        return true;
      }
    }
    return false;
  }

  /** A method named after the function that it calls, as jextract writes them, is a binding too. */
  @Override
  protected boolean isBinding(String className, String method, String entered) {
    return own(className, method)
        || method.startsWith(Instrumenter.PREFIX)
        || (method.equals(entered) && GpuApi.of(method) != null);
  }
}
