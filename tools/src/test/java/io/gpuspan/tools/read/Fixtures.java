package io.gpuspan.tools.read;

import java.util.List;

/** One small made-up log in each format. */
public final class Fixtures {
  public static final String HIP_CALLS =
      """
      ROCtracer (700):
          HIP-trace(*)
      9000001000:9000002000 700:701 hipMalloc(ptr=0x7f0000000000, size=4096) :1
      9000003000:9000009000 700:701 hipMemcpy(dst=0x7f0000000000, src=0x5500, sizeBytes=4096, kind=1) :2
      9000010000:9000011000 700:701 hipLaunchKernel(function_address=0x20, numBlocks={z=1, y=2, x=8}, \
      dimBlocks={z=1, y=4, x=16}, args=0x7ffc, sharedMemBytes=0, stream=0) kernel=ns::blur<2, 3>(float*, int) :3
      9000012000:9000030000 700:701 hipMemcpy(dst=0x5500, src=0x7f0000000000, sizeBytes=2048, kind=2) :4
      9000040000:9000041000 700:701 hipFree(ptr=0x7f0000000000) :5
      """;

  public static final String HIP_ACTIVITY =
      """
      9000004000:9000008000 2:0 CopyHostToDevice:2:700
      9000013000:9000020000 2:0 ns::blur<2, 3>(float*, int):3:700
      9000019000:9000029000 2:0 CopyDeviceToHost:4:700
      """;

  public static final String KFD =
      """
      8000000100:8000000200 50:51 hsaKmtAllocMemory(<uint32_t 0x0>, <uint64_t 0x2000>, ) = 0
      8000000300:8000000400 50:51 hsaKmtRegisterMemoryWithFlags(0x7f00, <uint64_t 0x1000>, ) = 0
      8000000500:8000000800 50:51 hsaKmtWaitOnMultipleEvents(, <uint32_t 0x1>, <bool 0x1>) = 31
      8000000500:8000000900 50:51 hsaKmtWaitOnEvent(, <uint32_t 0xfffffffe>) = 31
      8000000600:8000000700 50:52 hsaKmtMapMemoryToGPU(0x7f00, <uint64_t 0x1000>, ) = 6
      """;

  public static final String V2_TEXT =
      """
      Enabling API Tracing
      Record(1), Domain(HIP_API_DOMAIN), Function(hipLaunchKernel), Kernel_Name(f(int (*)(int), char)), Begin(7000000100), Correlation_ID(1)
      Record(2), Domain(HIP_API_DOMAIN), Function(hipFree), Begin(7000000150), Correlation_ID(2)
      Record(3), Domain(HIP_API_DOMAIN), Function(hipLaunchKernel), Kernel_Name(f(int (*)(int), char)), End(7000000300), Correlation_ID(1)
      Record(4), Domain(HIP_API_DOMAIN), Function(hipFree), End(7000000450), Correlation_ID(2)
      Record(5), Domain(HIP_OPS_DOMAIN), Operation(DISPATCH_OP), Begin(7000000500), End(7000000900), Correlation_ID(1)
      """;

  public static final String V1_TABLE =
      """
      Index,KernelName,gpu-id,queue-id,queue-index,pid,tid,grd,wgr,lds,scr,vgpr,sgpr,fbar,sig,obj,SQ_WAVES,VALUBusy,DispatchNs,BeginNs,EndNs,CompleteNs
      0,"void add<float, 2>(float*, int) [clone .kd]",1,3,0,60,61,65536,256,512,0,8,16,0,0x0,0x7f10,1024,12.5,6000000000,6000000100,6000000600,6000000650
      1,"scale.kd",1,3,2,60,61,4096,64,0,32,12,24,0,0x0,0x7f20,64,3.25,6000001000,6000001300,6000001500,6000001520
      """;

  public static final String STRACE =
      """
      300 1700000000.000100 openat(AT_FDCWD, "/dev/dri/renderD128", O_RDWR) = -1 EACCES (Permission denied) <0.000010>
      300 1700000000.000200 openat(AT_FDCWD, "/dev/dri/renderD129", O_RDWR) = -1 ENOENT (No such file or directory) <0.000004>
      300 1700000000.000300 openat(AT_FDCWD, "/dev/kfd", O_RDWR|O_CLOEXEC) = 3 <0.000020>
      300 1700000000.000400 clone(child_stack=0x7f00, flags=CLONE_VM|CLONE_FILES|CLONE_THREAD) = 301 <0.000030>
      301 1700000000.000500 ioctl(3, AMDKFD_IOC_WAIT_EVENTS <unfinished ...>
      300 1700000000.000600 write(1, "a = 1 301 ioctl(3, X) = 0", 25) = 25 <0.000002>
      300 1700000000.000700 ioctl(3, _IOC(_IOC_READ|_IOC_WRITE, 0x4b, 0x16, 0x28), 0x7ffc) = -1 ENOMEM (Cannot allocate memory) <0.000050>
      301 1700000000.000900 <... ioctl resumed>, 0x7f10) = 0 <0.000400>
      301 1700000000.001000 +++ exited with 0 +++
      300 1700000000.001100 close(3) = 0 <0.000003>
      300 1700000000.001200 ioctl(3, TCGETS, 0x7ffc) = -1 EBADF (Bad file descriptor) <0.000001>
      """;

  /** As the agent writes a launch, with its parent last, beside one span of the application's. */
  public static final String OTLP =
      """
      {"resourceSpans":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"shop"}},\
      {"key":"process.pid","value":{"intValue":"90"}}]},"scopeSpans":[{"scope":{"name":"gpuspan"},"spans":[\
      {"traceId":"0af7651916cd43dd8448eb211c80319c","spanId":"00000000000000d1","parentSpanId":"f0000000000000a1",\
      "name":"Blur","kind":1,"startTimeUnixNano":"1700000000000003001","endTimeUnixNano":"1700000000000009002",\
      "attributes":[{"key":"gpu.layer","value":{"stringValue":"device"}},\
      {"key":"gpu.operation","value":{"stringValue":"launch"}},{"key":"gpu.correlation_id","value":{"intValue":"4"}},\
      {"key":"gpu.kernel.grid_size","value":{"arrayValue":{"values":[{"intValue":"64"},{"intValue":2}]}}},\
      {"key":"gpu.counter.Busy","value":{"doubleValue":0.5}},{"key":"custom","value":{"boolValue":true}}],"status":{}},\
      {"traceId":"0af7651916cd43dd8448eb211c80319c","spanId":"f0000000000000a1","parentSpanId":"00000000000000c1",\
      "name":"clEnqueueNDRangeKernel","startTimeUnixNano":"1700000000000002000","endTimeUnixNano":"1700000000000002500",\
      "attributes":[{"key":"gpu.layer","value":{"stringValue":"api"}},{"key":"thread.os_id","value":{"intValue":"91"}},\
      {"key":"gpu.operation","value":{"stringValue":"launch"}},{"key":"gpu.correlation_id","value":{"intValue":"4"}},\
      {"key":"error.type","value":{"stringValue":"CL_INVALID_VALUE"}}],"status":{"code":2,"message":"refused"}},\
      {"traceId":"0af7651916cd43dd8448eb211c80319c","spanId":"00000000000000c1","parentSpanId":"00000000000000b1",\
      "name":"Blur.execute","startTimeUnixNano":"1700000000000001000","endTimeUnixNano":"1700000000000009900",\
      "attributes":[{"key":"gpu.layer","value":{"stringValue":"java"}},{"key":"thread.os_id","value":{"intValue":"91"}},\
      {"key":"thread.name","value":{"stringValue":"http-3"}}]},\
      {"traceId":"0af7651916cd43dd8448eb211c80319c","spanId":"00000000000000b1","name":"GET /score","kind":2,\
      "startTimeUnixNano":"1700000000000000000","endTimeUnixNano":"1700000000000010000","events":[{"name":"x"}],\
      "attributes":[{"key":"m","value":{"kvlistValue":{"values":[{"key":"k","value":{"bytesValue":"AQI="}}]}}}]}\
      ]}]}]}
      """;

  static final List<String> ALL =
      List.of(HIP_CALLS + HIP_ACTIVITY, KFD, V2_TEXT, V1_TABLE, STRACE, OTLP);

  private Fixtures() {}
}
