package io.gpuspan.e2e.rocm;

import static org.lwjgl.opencl.CL11.*;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;

/**
 * Through LWJGL, each request enqueues an upload and releases its buffer at once. A user event
 * holds them all back until the last has ended, and nobody waits for them. With an argument, the
 * queue is released while they are outstanding.
 */
public final class UnawaitedApp {
  /** More than the runtime keeps pinned, so that it unpins some during later commands. */
  static final int REQUESTS = 12;

  private static final List<ByteBuffer> HOSTS = new ArrayList<>();
  private static final PointerBuffer GATE = BufferUtils.createPointerBuffer(1);
  private static long context;
  private static long queue;

  public static void main(String[] args) throws Exception {
    Served.in(Served.SET_UP, UnawaitedApp::setUp);
    for (int next = 1; next <= REQUESTS; next++) {
      int request = next;
      Served.in(request, () -> upload(request));
    }
    if (args.length > 0) {
      Thread releasing =
          new Thread(() -> Served.in(Served.TEAR_DOWN, () -> clReleaseCommandQueue(queue)));
      releasing.start();
      Thread.sleep(300);
      clSetUserEventStatus(GATE.get(0), CL_COMPLETE);
      releasing.join();
      return;
    }
    Thread.sleep(300);
    Served.in(
        Served.TEAR_DOWN,
        () -> {
          clSetUserEventStatus(GATE.get(0), CL_COMPLETE);
          clFlush(queue);
        });
    System.in.read();
    Served.in(Served.TEAR_DOWN, () -> clReleaseCommandQueue(queue));
  }

  private static void setUp() {
    PointerBuffer found = BufferUtils.createPointerBuffer(1);
    clGetPlatformIDs(found, (IntBuffer) null);
    clGetDeviceIDs(found.get(0), CL_DEVICE_TYPE_ALL, found, (IntBuffer) null);
    context = clCreateContext(null, found.get(0), null, 0, null);
    queue = clCreateCommandQueue(context, found.get(0), 0, (IntBuffer) null);
    GATE.put(0, clCreateUserEvent(context, (IntBuffer) null));
  }

  private static void upload(int request) {
    ByteBuffer host = BufferUtils.createByteBuffer(Served.bytes(request));
    HOSTS.add(host);
    long buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, host.capacity(), null);
    clEnqueueWriteBuffer(queue, buffer, false, 0, host, GATE, null); // @upload
    clReleaseMemObject(buffer);
  }
}
