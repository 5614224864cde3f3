package io.gpuspan.model.api;

import io.gpuspan.model.Layer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The GPU runtimes' and drivers' C APIs, and how the names of their functions start. */
public enum GpuApi {
  OPENCL("opencl", Layer.API, "cl"),
  HIP("hip", Layer.API, "hip"),
  HSA("hsa", Layer.API, "hsa_"),
  CUDA_DRIVER("cuda", Layer.API, "cu"),
  CUDA_RUNTIME("cuda", Layer.API, "cuda"),
  /** A library on top of CUDA, which Java calls through {@code java.lang.foreign}. */
  CUVS("cuda", Layer.API, "cuvs"),
  KFD("kfd", Layer.DRIVER, "hsaKmt", "AMDKFD_IOC_"),
  DRM("drm", Layer.DRIVER, "DRM_"),
  NVIDIA("nvidia", Layer.DRIVER, "NV_ESC_", "UVM_");

  private static final GpuApi[] ALL = values();

  /** Has the bit of the first letter of each runtime's prefix, counted from 'a'. */
  private static final int INITIALS = initials();

  private final String label;
  private final Layer layer;

  @SuppressWarnings("ImmutableEnumChecker") // List.of
  private final List<String> prefixes;

  GpuApi(String label, Layer layer, String... prefixes) {
    this.label = label;
    this.layer = layer;
    this.prefixes = List.of(prefixes);
  }

  /** Returns the name of its rows in {@code functions.def}. */
  String family() {
    if (this == HIP || this == CUDA_DRIVER || this == CUDA_RUNTIME) {
      return "CUDA";
    }
    return layer == Layer.DRIVER ? "DRIVER" : name();
  }

  /** Returns the value of {@code gpu.api}. */
  public String label() {
    return label;
  }

  public Layer layer() {
    return layer;
  }

  /** Returns the runtime of a function such as {@code clFinish}, or null for {@code close}. */
  public static @Nullable GpuApi of(String function) {
    GpuApi api = ofRuntimeOrDriver(function);
    return api != null && api.layer == Layer.API ? api : null;
  }

  /** The same, but it also knows the drivers' functions and ioctls. */
  public static @Nullable GpuApi ofRuntimeOrDriver(String function) {
    for (GpuApi api : ALL) {
      if (api.hasPrefix(function)) {
        return api;
      }
    }
    return null;
  }

  /** Whether {@link #of} may know a name that starts so. Most names can be passed over unread. */
  public static boolean isInitial(int letter) {
    return letter >= 'a' && letter <= 'z' && (INITIALS >>> (letter - 'a') & 1) != 0;
  }

  /** A prefix ends in '_' or is followed by a capital. */
  private boolean hasPrefix(String function) {
    for (String prefix : prefixes) {
      int length = prefix.length();
      if (function.length() > length && function.startsWith(prefix)) {
        char next = function.charAt(length);
        if (prefix.endsWith("_") || (next >= 'A' && next <= 'Z')) {
          return true;
        }
      }
    }
    return false;
  }

  private static int initials() {
    int bits = 0;
    for (GpuApi api : ALL) {
      for (String prefix : api.prefixes) {
        bits |= api.layer == Layer.API ? 1 << (prefix.charAt(0) - 'a') : 0;
      }
    }
    return bits;
  }
}
