package io.gpuspan.check;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static jcuda.driver.JCudaDriver.*;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.io.InputStream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/** A CUDA device, through JCuda's driver API. */
final class CudaDevice implements Device {
  private final CUdevice device = new CUdevice();
  private final CUfunction kernel = new CUfunction();
  private final CUdeviceptr buffer = new CUdeviceptr();
  private final CUevent before = new CUevent();
  private final CUevent after = new CUevent();
  private final int[] rounds = {0};
  private final Pointer arguments = Pointer.to(Pointer.to(buffer), Pointer.to(rounds));
  private final int ordinal;

  CudaDevice(int ordinal) throws AbsentException, IOException {
    this.ordinal = ordinal;
    try {
      JCudaDriver.setExceptionsEnabled(true);
      cuInit(0);
      cuDeviceGet(device, ordinal);
    } catch (UnsatisfiedLinkError e) {
      throw new AbsentException("JCuda could not load libcuda.so.1");
    } catch (CudaException e) {
      throw new AbsentException(String.valueOf(e.getMessage()));
    }
    CUcontext context = new CUcontext();
    cuDevicePrimaryCtxRetain(context, device);
    cuCtxSetCurrent(context);
    CUmodule module = new CUmodule();
    try (InputStream ptx = CudaDevice.class.getResourceAsStream("churn.ptx")) {
      cuModuleLoadData(module, new String(ptx.readAllBytes(), US_ASCII));
    }
    cuModuleGetFunction(kernel, module, Churn.NAME);
    cuMemAlloc(buffer, Churn.BYTES);
    cuEventCreate(before, 0);
    cuEventCreate(after, 0);
  }

  @Override
  public String name() {
    byte[] name = new byte[256];
    cuDeviceGetName(name, name.length, device);
    return new String(name, US_ASCII).replaceFirst("(?s)\0.*", "");
  }

  /** JCuda lacks the function that knows the instances of a partitioned GPU. */
  @Override
  public Identity identity() {
    NativeLibrary driver = NativeLibrary.getInstance("libcuda.so.1");
    byte[] uuid = new byte[16];
    byte[] pciId = new byte[32];
    driver.getFunction("cuDeviceGetUuid_v2").invokeInt(new Object[] {uuid, ordinal});
    driver
        .getFunction("cuDeviceGetPCIBusId")
        .invokeInt(new Object[] {pciId, pciId.length, ordinal});
    return Identity.of(ordinal, uuid, Native.toString(pciId));
  }

  @Override
  public int platformSize() {
    int[] count = {0};
    cuDeviceGetCount(count);
    return count[0];
  }

  @Override
  public void allocate(int bytes) {
    cuMemAlloc(new CUdeviceptr(), bytes);
  }

  @Override
  public void upload(int[] values) {
    cuMemcpyHtoD(buffer, Pointer.to(values), Churn.BYTES);
  }

  @Override
  public void launch(int count) {
    launch(count, null);
  }

  void launch(int count, @Nullable CUstream stream) {
    rounds[0] = count;
    cuLaunchKernel(kernel, 1, 1, 1, Churn.ITEMS, 1, 1, 0, stream, arguments, null);
  }

  @Override
  public long time(int count) {
    cuEventRecord(before, null);
    launch(count);
    cuEventRecord(after, null);
    cuEventSynchronize(after);
    return nanosBetween(before, after);
  }

  static long nanosBetween(CUevent before, CUevent after) {
    float[] milliseconds = {0};
    cuEventElapsedTime(milliseconds, before, after);
    return Math.round(milliseconds[0] * 1e6);
  }

  @Override
  public void finish() {
    cuCtxSynchronize();
  }

  @Override
  public int[] download() {
    int[] values = new int[Churn.ITEMS];
    cuMemcpyDtoH(Pointer.to(values), buffer, Churn.BYTES);
    return values;
  }
}
