// One of each enqueue, allocation and build. EveryCallIT lists what they should become.
#include "application.h"

static const size_t ORIGIN[3] = {0, 0, 0};
static int host[1024];

static void on_host(void *unused) { (void)unused; }

static void use_kernels(session *s, cl_mem buffer) {
  OK(clEnqueueFillBuffer(s->queue, buffer, &(int){40}, 4, 0, 4096, PLAINLY));
  OK(clSetKernelArg(s->increment, 0, sizeof buffer, &buffer));
  OK(clEnqueueNDRangeKernel(s->queue, s->increment, 2, NULL, (size_t[]){64, 16}, (size_t[]){8, 2},
                            PLAINLY));
  OK(clEnqueueNDRangeKernel(s->queue, s->increment, 1, NULL, (size_t[]){1024}, NULL, PLAINLY));
  OK(clEnqueueTask(s->queue, s->nothing, PLAINLY));
  OK(clEnqueueNativeKernel(s->queue, on_host, NULL, 0, 0, NULL, NULL, PLAINLY));
  OK(clEnqueueReadBuffer(s->queue, buffer, CL_TRUE, 0, 4096, host, PLAINLY));
  REQUIRE(host[0] == 42 && host[1023] == 42);
}

static void use_buffers(session *s, cl_mem a, cl_mem b) {
  cl_command_queue q = s->queue;
  OK(clEnqueueWriteBuffer(q, a, CL_TRUE, 0, 100, host, PLAINLY));
  OK(clEnqueueCopyBuffer(q, a, b, 0, 0, 200, PLAINLY));
  OK(clEnqueueWriteBufferRect(q, a, CL_FALSE, ORIGIN, ORIGIN, (size_t[]){10, 3, 2}, 0, 0, 0, 0,
                              host, PLAINLY));
  OK(clEnqueueCopyBufferRect(q, a, b, ORIGIN, ORIGIN, (size_t[]){10, 4, 2}, 0, 0, 0, 0, PLAINLY));
  OK(clEnqueueReadBufferRect(q, b, CL_TRUE, ORIGIN, ORIGIN, (size_t[]){10, 5, 2}, 0, 0, 0, 0, host,
                             PLAINLY));
  OK(clEnqueueMigrateMemObjects(q, 2, (cl_mem[]){a, b}, 0, PLAINLY));
  cl_map_flags flags[] = {CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION};
  for (int i = 0; i < 3; i++) {
    void *mapped = clEnqueueMapBuffer(q, a, CL_TRUE, flags[i], 0, 300 + i, PLAINLY, NULL);
    OK(clEnqueueUnmapMemObject(q, a, mapped, PLAINLY));
  }
}

static void use_images(session *s, cl_mem buffer) {
  cl_command_queue q = s->queue;
  cl_image_format rgba = {CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 16};
  cl_mem a = clCreateImage(s->context, 0, &rgba, &shape, NULL, NULL);
  cl_mem b = clCreateImage2D(s->context, 0, &rgba, 16, 16, 0, NULL, NULL);
  OK(clEnqueueFillImage(q, a, (cl_uint[4]){0}, ORIGIN, (size_t[]){16, 1, 1}, PLAINLY));
  OK(clEnqueueWriteImage(q, a, CL_FALSE, ORIGIN, (size_t[]){16, 2, 1}, 0, 0, host, PLAINLY));
  OK(clEnqueueCopyImage(q, a, b, ORIGIN, ORIGIN, (size_t[]){16, 3, 1}, PLAINLY));
  OK(clEnqueueCopyImageToBuffer(q, a, buffer, ORIGIN, (size_t[]){16, 4, 1}, 0, PLAINLY));
  OK(clEnqueueCopyBufferToImage(q, buffer, b, 0, ORIGIN, (size_t[]){16, 5, 1}, PLAINLY));
  OK(clEnqueueReadImage(q, b, CL_TRUE, ORIGIN, (size_t[]){16, 6, 1}, 0, 0, host, PLAINLY));
  void *mapped = clEnqueueMapImage(q, b, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, ORIGIN,
                                   (size_t[]){16, 7, 1}, &(size_t){0}, NULL, PLAINLY, NULL);
  OK(clEnqueueUnmapMemObject(q, b, mapped, PLAINLY));
  OK(clReleaseMemObject(a));
  OK(clReleaseMemObject(b));
}

static void use_svm(session *s) {
  cl_command_queue q = s->queue;
  char *a = clSVMAlloc(s->context, CL_MEM_READ_WRITE, 2048, 0);
  char *b = clSVMAlloc(s->context, CL_MEM_READ_WRITE, 512, 0);
  OK(clEnqueueSVMMemFill(q, a, "x", 1, 2048, PLAINLY));
  OK(clEnqueueSVMMemcpy(q, CL_FALSE, a + 1000, host, 11, PLAINLY));
  OK(clEnqueueSVMMemcpy(q, CL_FALSE, b, a + 2000, 12, PLAINLY));
  OK(clEnqueueSVMMemcpy(q, CL_TRUE, host, b + 1, 13, PLAINLY));
  OK(clEnqueueSVMMemcpy(q, CL_TRUE, host, host + 100, 14, PLAINLY));
  OK(clEnqueueSVMMap(q, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, a, 15, PLAINLY));
  OK(clEnqueueSVMUnmap(q, a, PLAINLY));
  OK(clEnqueueSVMMigrateMem(q, 2, (const void *[]){a, b}, (size_t[]){16, 0}, 0, PLAINLY));
  OK(clEnqueueSVMFree(q, 1, (void *[]){b}, NULL, NULL, PLAINLY));
  OK(clFinish(q));
  clSVMFree(s->context, a);
}

static void build(session *s, const char *source, const char *options) {
  cl_program program = new_program(s, source);
  clBuildProgram(program, 0, NULL, options, NULL, NULL);
  OK(clReleaseProgram(program));
}

static void use_programs(session *s) {
  build(s, SOURCE, "");
  build(s, SOURCE, "-DOTHER");
  build(s, "kernel void broken() { no_such_thing; }", NULL);
  cl_program object = new_program(s, SOURCE);
  OK(clCompileProgram(object, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
  OK(clReleaseProgram(clLinkProgram(s->context, 0, NULL, NULL, 1, &object, NULL, NULL, NULL)));
  OK(clReleaseProgram(object));
}

static void make_mistakes(session *s, cl_mem buffer) {
  REQUIRE(clGetDeviceIDs(s->platform, CL_DEVICE_TYPE_CUSTOM, 0, NULL, &(cl_uint){0}));
  REQUIRE(clSetKernelArg(s->increment, 9, sizeof buffer, &buffer));
  REQUIRE(!clCreateBuffer(s->context, 0, 0, NULL, NULL));
  REQUIRE(!clCreateKernel(s->program, "misspelt", NULL));
  REQUIRE(clEnqueueReadBuffer(s->queue, buffer, CL_TRUE, 0, 1 << 20, host, PLAINLY));
  REQUIRE(!clEnqueueMapBuffer(s->queue, NULL, CL_TRUE, CL_MAP_READ, 0, 1, PLAINLY, NULL));
  REQUIRE(clEnqueueNDRangeKernel(s->queue, s->nothing, 0, NULL, NULL, NULL, PLAINLY));
}

SCENARIO(everyCall) {
  session s = open_session();
  cl_mem a = new_buffer(&s, 4096), b = new_buffer(&s, 8192);
  use_kernels(&s, a);
  use_buffers(&s, a, b);
  use_images(&s, a);
  use_svm(&s);
  cl_event marker;
  OK(clEnqueueBarrierWithWaitList(s.queue, PLAINLY));
  OK(clEnqueueMarkerWithWaitList(s.queue, 0, NULL, &marker));
  OK(clWaitForEvents(1, &marker));
  OK(clReleaseEvent(marker));
  use_programs(&s);
  make_mistakes(&s, a);

  // Only b stays allocated, because it is retained. A sub-buffer is no memory of its own.
  cl_buffer_region half = {0, 2048};
  cl_mem part = clCreateSubBuffer(a, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, NULL);
  OK(clRetainMemObject(b));
  OK(clReleaseMemObject(b));
  OK(clReleaseMemObject(a));
  OK(clReleaseMemObject(part));
  close_session(&s);
}
