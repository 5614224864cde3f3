package io.gpuspan.model.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a GPU function does, by {@code functions.def}, which the native hooks go by too. */
public record GpuFunction(GpuApi api, String name, Operation operation, Set<Trait> traits) {
  /** The table explains them. */
  public enum Trait {
    CHATTY,
    NO_STATUS,
    CREATES,
    PINS,
    MAPS,
    BLOCKS,
    UPLOADS,
    DOWNLOADS,
    ON_DEVICE
  }

  private record Row(boolean isTrait, String family, String value, List<String> words) {
    boolean matches(String stem) {
      for (String word : words) {
        boolean excludes = word.startsWith("!");
        if (stem.contains(excludes ? word.substring(1) : word)) {
          return !excludes;
        }
      }
      return false;
    }
  }

  /** Read at the first GPU function, to keep start-up short. */
  private static volatile @Nullable List<Row> table;

  private static final int CL_DEVICE_NOT_FOUND = -1;
  private static final int HSA_INFO_BREAK = 1;
  private static final int CUVS_SUCCESS = 1;
  private static final int NOT_READY = 600;

  /** Returns null for a name that is no GPU function's. */
  public static @Nullable GpuFunction named(String name) {
    GpuApi api = GpuApi.of(name);
    return api == null ? null : of(api, name);
  }

  /** Goes by one API's rules, whether or not the name has its prefix. */
  public static GpuFunction of(GpuApi api, String name) {
    String family = api.family();
    String stem = "^" + (api == GpuApi.HSA || api.layer() == Layer.DRIVER ? name : cut(name)) + "$";
    Operation operation = null;
    Set<Trait> traits = new HashSet<>();
    for (Row row : rows()) {
      if (!row.family().equals(family) || !row.matches(stem)) {
        continue;
      }
      if (row.isTrait()) {
        traits.add(Trait.valueOf(row.value()));
      } else if (operation == null) {
        operation = Operation.valueOf(row.value());
      }
    }
    return new GpuFunction(api, name, operation == null ? Operation.OTHER : operation, traits);
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** How its calls bear on a batch, as far as their arguments do not decide that. */
  public CallKind kind() {
    if (operation == Operation.SYNC || (has(Trait.BLOCKS) && has(Trait.DOWNLOADS))) {
      return CallKind.SYNCHRONISING;
    }
    return has(Trait.CHATTY) ? CallKind.CHATTY : CallKind.PLAIN;
  }

  /** Whether a number that it returns tells how this very call went. */
  public boolean returnsStatus() {
    return !has(Trait.CREATES) && !has(Trait.NO_STATUS);
  }

  /** Whether a status says that the call failed. Success is 0 everywhere but in cuVS. */
  public boolean isFailure(int status) {
    return (status != 0 || api == GpuApi.CUVS) && !isAnswer(status);
  }

  /** Whether a status other than 0 answers the caller's question, and is no failure. */
  public boolean isAnswer(int status) {
    return switch (api) {
      case OPENCL -> status == CL_DEVICE_NOT_FOUND && name.equals("clGetDeviceIDs");
      case HSA -> status == HSA_INFO_BREAK;
      case CUVS -> status == CUVS_SUCCESS;
      default -> status == NOT_READY;
    };
  }

  /** Whether its third parameter says if it waits for the data that it brings to the host. */
  public boolean takesBlockingFlag() {
    return api == GpuApi.OPENCL && has(Trait.DOWNLOADS);
  }

  /** Whether it waits if its last int parameter, a {@code cudaMemcpyKind}, asks for a download. */
  public boolean takesDirection() {
    boolean isNamed = has(Trait.UPLOADS) || has(Trait.DOWNLOADS) || has(Trait.ON_DEVICE);
    return has(Trait.BLOCKS) && !isNamed && api != GpuApi.CUDA_DRIVER;
  }

  private static String cut(String name) {
    int start = 0;
    while (start < name.length() && !Character.isUpperCase(name.charAt(start))) {
      start++;
    }
    int end = name.indexOf('_', start);
    return name.substring(start, end < 0 ? name.length() : end);
  }

  private static List<Row> rows() {
    List<Row> rows = table;
    if (rows != null) {
      return rows;
    }
    rows = new ArrayList<>();
    try (InputStream in = GpuFunction.class.getResourceAsStream("functions.def")) {
      String text = new String(Objects.requireNonNull(in).readAllBytes(), UTF_8);
      for (String line : text.split("\n", -1)) {
        if (line.startsWith("DOES(") || line.startsWith("HAS(")) {
          String[] cells = line.substring(line.indexOf('(') + 1).split(",", -1);
          List<String> words = List.of(line.split("\"", -1)[1].split(" ", -1));
          rows.add(new Row(line.startsWith("HAS("), cells[0], cells[1].trim(), words));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    table = rows;
    return rows;
  }
}
