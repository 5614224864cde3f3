package io.gpuspan.exporter.sampling;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code include} and {@code exclude} globs. Only the drain thread asks it. */
public final class KernelFilter {
  private static final int CACHE_SIZE = 1021;

  private final @Nullable Pattern include;
  private final @Nullable Pattern exclude;
  private final IntFunction<@Nullable String> names;
  private final int[] cachedKernels = new int[CACHE_SIZE];
  private final boolean[] isAdmitted = new boolean[CACHE_SIZE];

  public KernelFilter(
      List<String> include, List<String> exclude, IntFunction<@Nullable String> names) {
    this.include = compile(include);
    this.exclude = compile(exclude);
    this.names = names;
  }

  public boolean isSet() {
    return include != null || exclude != null;
  }

  /** Whether the kernel with this string id is left out. 0 is no kernel. */
  public boolean excludes(int kernel) {
    if (kernel == 0 || !isSet()) {
      return false;
    }
    int slot = Math.floorMod(kernel, CACHE_SIZE);
    if (cachedKernels[slot] != kernel) {
      String name = String.valueOf(names.apply(kernel));
      cachedKernels[slot] = kernel;
      isAdmitted[slot] =
          (include == null || include.matcher(name).matches())
              && (exclude == null || !exclude.matcher(name).matches());
    }
    return !isAdmitted[slot];
  }

  private static @Nullable Pattern compile(List<String> globs) {
    return globs.isEmpty()
        ? null
        : Pattern.compile(globs.stream().map(KernelFilter::regex).collect(joining("|")));
  }

  private static String regex(String glob) {
    return glob.codePoints()
        .mapToObj(c -> c == '*' ? ".*" : c == '?' ? "." : Pattern.quote(Character.toString(c)))
        .collect(joining());
  }
}
