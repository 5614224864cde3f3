package io.gpuspan.model.api;

import static io.gpuspan.model.Operation.ALLOC;
import static io.gpuspan.model.Operation.BUILD;
import static io.gpuspan.model.Operation.COPY;
import static io.gpuspan.model.Operation.FREE;
import static io.gpuspan.model.Operation.LAUNCH;
import static io.gpuspan.model.Operation.OTHER;
import static io.gpuspan.model.Operation.SYNC;
import static io.gpuspan.model.api.CallKind.CHATTY;
import static io.gpuspan.model.api.CallKind.PLAIN;
import static io.gpuspan.model.api.CallKind.SYNCHRONISING;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The table of the GPU runtimes' and drivers' C APIs: how the names of their functions start, and
 * what the rest of a name says that the function does. The Java bindings and the log readers both
 * go by it.
 */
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

  /** Its words are parts of a name after the prefix. {@code ^} and {@code $} are the ends. */
  record Rule(Operation operation, CallKind kind, String words) {}

  static final String HSA_ATOMICS = "_load_ _store_ _add_ _subtract_ _cas_ _exchange_";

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

  /** The first rule that matches applies. They are made on demand, to keep start-up short. */
  List<Rule> rules() {
    return switch (this) {
      case OPENCL ->
          List.of(
              new Rule(
                  OTHER,
                  CHATTY,
                  "^Get ^Retain ^SetKernel ^ReleaseEvent ^SetEventCallback ^Command"),
              new Rule(
                  LAUNCH,
                  PLAIN,
                  "^EnqueueNDRangeKernel ^EnqueueTask ^EnqueueNativeKernel ^EnqueueCommandBuffer"),
              new Rule(SYNC, SYNCHRONISING, "^Finish$ ^WaitForEvents"),
              new Rule(COPY, PLAIN, "^EnqueueRead ^EnqueueWrite ^EnqueueCopy Memcpy"),
              new Rule(ALLOC, PLAIN, "^CreateBuffer ^CreateImage ^CreatePipe Alloc"),
              new Rule(FREE, PLAIN, "^ReleaseMemObject Free"),
              new Rule(BUILD, PLAIN, "^BuildProgram ^CompileProgram ^LinkProgram"));
      case HIP, CUDA_DRIVER, CUDA_RUNTIME ->
          List.of(
              new Rule(
                  OTHER, PLAIN, "^GraphAdd ^LaunchHostFunc SetParams RetainAllocation ^MemAddress"),
              new Rule(
                  OTHER, CHATTY, "Get Query ^PeekAt ^SetDevice$ Current ElapsedTime ^ParamSet"),
              new Rule(LAUNCH, PLAIN, "Launch"),
              new Rule(SYNC, SYNCHRONISING, "Synchronize"),
              new Rule(COPY, SYNCHRONISING, "^MemcpyDtoH$ ^MemcpyDtoH_ ^MemcpyFromSymbol$"),
              new Rule(COPY, PLAIN, "Memcpy"),
              new Rule(ALLOC, PLAIN, "Malloc Alloc ArrayCreate ^MemCreate$"),
              new Rule(FREE, PLAIN, "Free ArrayDestroy ^MemRelease$"),
              new Rule(BUILD, PLAIN, "^ModuleLoad ^LibraryLoad ^LinkComplete CompileProgram"));
      case CUVS ->
          List.of(
              new Rule(OTHER, CHATTY, "Get ^Set Set$ Params Create$ Destroy$ ^MatrixSlice"),
              new Rule(SYNC, SYNCHRONISING, "^StreamSync"));
      case HSA ->
          List.of(
              new Rule(BUILD, PLAIN, "^executable_load ^executable_freeze"),
              new Rule(OTHER, CHATTY, "_get_ iterate ^status_string _status$ " + HSA_ATOMICS),
              new Rule(SYNC, SYNCHRONISING, "signal_wait signal_group_wait"),
              new Rule(COPY, PLAIN, "memory_copy memory_async_copy"),
              new Rule(ALLOC, PLAIN, "_allocate"),
              new Rule(FREE, PLAIN, "_free"));
      case KFD, DRM, NVIDIA ->
          List.of(
              new Rule(SYNC, PLAIN, "^WaitOn ^WAIT _WAIT"),
              new Rule(ALLOC, PLAIN, "AllocMemory ALLOC_MEMORY GEM_CREATE"),
              new Rule(FREE, PLAIN, "Free FREE_MEMORY GEM_CLOSE"));
    };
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
      if (api.prefixLength(function) > 0) {
        return api;
      }
    }
    return null;
  }

  /** Whether {@link #of} may know a name that starts so. Most names can be passed over unread. */
  public static boolean isInitial(int letter) {
    return letter >= 'a' && letter <= 'z' && (INITIALS >>> (letter - 'a') & 1) != 0;
  }

  /** Returns 0 if the name is not this API's. A prefix ends in '_' or is followed by a capital. */
  int prefixLength(String function) {
    for (String prefix : prefixes) {
      int length = prefix.length();
      if (function.length() > length && function.startsWith(prefix)) {
        char next = function.charAt(length);
        if (prefix.endsWith("_") || (next >= 'A' && next <= 'Z')) {
          return length;
        }
      }
    }
    return 0;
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
