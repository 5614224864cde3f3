package io.gpuspan.agent.instrument;

import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.jar.asm.Type;
import net.bytebuddy.pool.TypePool;

/**
 * Describes a method to ByteBuddy by its descriptor alone. That spares parsing its class a second
 * time, and serves for the wrappers that the class file does not have.
 */
final class DescribedMethod extends MethodDescription.Latent {
  final int adviceId;

  DescribedMethod(io.gpuspan.agent.instrument.Member method, int adviceId, TypePool types) {
    super(
        describe(Type.getObjectType(method.owner()), types).asErasure(),
        new MethodDescription.Token(
            method.name(),
            method.access(),
            describe(Type.getReturnType(method.descriptor()), types),
            parameters(method.descriptor(), types)));
    this.adviceId = adviceId;
  }

  private static List<TypeDescription.Generic> parameters(String descriptor, TypePool types) {
    List<TypeDescription.Generic> all = new ArrayList<>();
    for (Type type : Type.getArgumentTypes(descriptor)) {
      all.add(describe(type, types));
    }
    return all;
  }

  private static TypeDescription.Generic describe(Type type, TypePool types) {
    String name = type.getSort() < Type.ARRAY ? type.getClassName() : type.getInternalName();
    return types.describe(name.replace('/', '.')).resolve().asGenericType();
  }
}
