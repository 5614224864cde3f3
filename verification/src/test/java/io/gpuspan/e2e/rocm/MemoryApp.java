package io.gpuspan.e2e.rocm;

import static io.gpuspan.demo.Hip.check;
import static io.gpuspan.e2e.rocm.MoreHip.made;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;
import com.sun.jna.ptr.PointerByReference;
import io.gpuspan.demo.Hip;

/** Allocates in HIP's less common ways. It frees some of the memory, and exits with the rest. */
final class MemoryApp {
  /** Each piece of virtual memory has its own multiple of this size. */
  static final long PIECE = 14 << 20;

  private static final Calls HIP = Native.load("amdhip64", Calls.class);
  private static final int[] FLOAT = {32, 0, 0, 0, 2};
  private static final int[] FOUR_BYTES = {8, 8, 8, 8, 1};
  private static final long HALF = 0x10;
  private static final long SHORT = 0x09;
  private static final int LAYERED = 1;

  @Structure.FieldOrder({"width", "height", "depth"})
  public static final class Extent extends Structure implements Structure.ByValue {
    public long width;
    public long height;
    public long depth;
  }

  /** The other structures are passed as arrays of their words. */
  interface Calls extends Hip {
    int hipMallocArray(PointerByReference out, int[] channels, long width, long height, int flags);

    int hipMalloc3DArray(PointerByReference out, int[] channels, Extent extent, int flags);

    int hipArrayCreate(PointerByReference out, long[] description);

    int hipArray3DCreate(PointerByReference out, long[] description);

    int hipMallocMipmappedArray(
        PointerByReference out, int[] channels, Extent extent, int levels, int flags);

    int hipFreeArray(Pointer array);

    int hipArrayDestroy(Pointer array);

    int hipMalloc3D(long[] pitched, Extent extent);

    int hipMemAllocPitch(PointerByReference out, long[] pitch, long width, long height, int bytes);

    int hipRuntimeGetVersion(int[] version);

    int hipMemCreate(PointerByReference out, long bytes, int[] properties, long flags);

    int hipMemRelease(Pointer handle);

    int hipMemAddressReserve(PointerByReference out, long bytes, long align, long at, long flags);

    int hipMemMap(Pointer address, long bytes, long offset, Pointer handle, long flags);

    int hipMemUnmap(Pointer address, long bytes);

    int hipMemRetainAllocationHandle(PointerByReference out, Pointer address);
  }

  private MemoryApp() {}

  public static void main(String[] args) {
    switch (args[0]) {
      case "arrays" -> {
        arrays(true);
        arrays(false);
      }
      case "create" -> {
        create(PIECE, 1);
        check(HIP.hipMemRelease(create(2 * PIECE, 0)));
      }
      default -> map();
    }
  }

  private static Extent extent(long width, long height, long depth) {
    Extent extent = new Extent();
    extent.width = width;
    extent.height = height;
    extent.depth = depth;
    return extent;
  }

  private static void arrays(boolean free) {
    long[] twoHalves = {30, 20, HALF | 2L << 32};
    long[] layersOfShorts = {64, 0, 5, SHORT | 1L << 32, LAYERED};
    long[] pitched = new long[4];
    long[] pitch = new long[1];
    Pointer a = made(out -> HIP.hipMallocArray(out, FLOAT, 100, 50, 0)); // @array
    Pointer b = made(out -> HIP.hipMalloc3DArray(out, FOUR_BYTES, extent(10, 9, 8), 0)); // @volume
    Pointer c = made(out -> HIP.hipArrayCreate(out, twoHalves)); // @halves
    Pointer d = made(out -> HIP.hipArray3DCreate(out, layersOfShorts)); // @layers
    Pointer e = made(out -> HIP.hipMemAllocPitch(out, pitch, 300, 7, 4)); // @pitch
    check(HIP.hipMalloc3D(pitched, extent(100, 10, 3))); // @3d
    if (free) {
      check(HIP.hipFreeArray(a));
      check(HIP.hipFreeArray(b));
      check(HIP.hipArrayDestroy(c));
      check(HIP.hipArrayDestroy(d));
      check(HIP.hipFree(e));
      check(HIP.hipFree(new Pointer(pitched[0])));
      return;
    }
    System.out.println("pitches " + pitch[0] + " " + pitched[1]);
    PointerByReference out = new PointerByReference();
    System.out.println("mipmaps " + HIP.hipMallocMipmappedArray(out, FLOAT, extent(8, 8, 0), 2, 0));
    check(HIP.hipMalloc3D(pitched, extent(100, 0, 3)));
  }

  private static Pointer create(long bytes, int device) {
    int[] version = new int[1];
    check(HIP.hipRuntimeGetVersion(version));
    int[] properties =
        version[0] < 50_300_000
            ? new int[] {0, 1, device, 0, 1, 0, 0, 0}
            : new int[] {1, 0, 1, device, 0, 0, 0, 0};
    return made(out -> HIP.hipMemCreate(out, bytes, properties, 0)); // @create
  }

  private static Pointer mapped(Pointer handle, long bytes) {
    Pointer address = made(out -> HIP.hipMemAddressReserve(out, bytes, 0, 0, 0));
    check(HIP.hipMemMap(address, bytes, 0, handle, 0));
    return address;
  }

  private static void map() {
    Pointer stillMapped = create(PIECE, 0);
    mapped(stillMapped, PIECE);
    check(HIP.hipMemRelease(stillMapped));

    Pointer releasedFirst = create(2 * PIECE, 0);
    Pointer address = mapped(releasedFirst, 2 * PIECE);
    check(HIP.hipMemRelease(releasedFirst));
    check(HIP.hipMemUnmap(address, 2 * PIECE));

    Pointer unmappedFirst = create(4 * PIECE, 0);
    check(HIP.hipMemUnmap(mapped(unmappedFirst, 4 * PIECE), 4 * PIECE));
    check(HIP.hipMemRelease(unmappedFirst));

    Pointer retained = create(8 * PIECE, 0);
    Pointer place = mapped(retained, 8 * PIECE);
    made(out -> HIP.hipMemRetainAllocationHandle(out, place));
    check(HIP.hipMemUnmap(place, 8 * PIECE));
    check(HIP.hipMemRelease(retained));
  }
}
