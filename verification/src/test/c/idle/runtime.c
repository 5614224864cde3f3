// An OpenCL driver that does nothing, so that a benchmark shows the agent's own share. It can also
// count the instructions that a thread runs between two waits, compiled Java included.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <signal.h>
#include <string.h>
#include <ucontext.h>

#pragma GCC diagnostic ignored "-Wcast-function-type"
#define EXPORTED __attribute__((visibility("default")))

// OwnShare.java asks a queue for this. The answer is the latest count. The size that it gives
// says after how many waits the next begins.
enum { INSTRUCTIONS = 0x7fff, OBJECTS = 4096, TRAP_FLAG = 0x100 };

static cl_icd_dispatch table;
static cl_icd_dispatch *only = &table, *objects[OBJECTS];

static void *make(void) {
  static _Thread_local unsigned made;
  return &objects[made++ % OBJECTS];
}

static cl_int answer(const void *value, size_t bytes, size_t room, void *out, size_t *size) {
  if (out) memcpy(memset(out, 0, room), value, bytes < room ? bytes : room);
  if (size) *size = bytes;
  return CL_SUCCESS;
}
#define NUMBER(value) answer(&(cl_ulong){value}, sizeof(cl_ulong), room, out, size)
#define TEXT(text) answer(text, sizeof text, room, out, size)

static size_t waits_left;
static volatile int counts;
static cl_ulong instructions;

// While the trap flag is set, the processor raises this signal after each instruction.
static void step(int signal, siginfo_t *info, void *context) {
  (void)signal, (void)info, (void)context;
#ifdef __x86_64__
  greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
  *flags = counts ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
  instructions++;
#endif
}

static cl_int finish(void) {
  if (!(counts = waits_left && !--waits_left)) return CL_SUCCESS;
  instructions = 0;
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = step, .sa_flags = SA_SIGINFO}, NULL);
  return raise(SIGTRAP);
}

static cl_int info(void *object, cl_uint what, size_t room, void *out, size_t *size) {
  (void)object;
  switch (what) {
    case INSTRUCTIONS:
      waits_left = room;
      return NUMBER(instructions);
    case CL_PLATFORM_VERSION:
    case CL_DEVICE_VERSION:
      return TEXT("OpenCL 1.2 idle");
    case CL_PLATFORM_EXTENSIONS:
    case CL_DEVICE_EXTENSIONS:
      return TEXT("cl_khr_icd");
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
    case CL_PLATFORM_ICD_SUFFIX_KHR:
    case CL_DEVICE_NAME:
    case CL_KERNEL_FUNCTION_NAME:
      return TEXT("idle");
    case CL_DEVICE_TYPE:
      return NUMBER(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_PLATFORM:
      return NUMBER((cl_ulong)&only);
    case CL_DEVICE_PARENT_DEVICE:
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      return NUMBER(0);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return answer((size_t[]){3, 3, 3}, 3 * sizeof(size_t), room, out, size);
    default:  // a time, a size or a count
      return NUMBER(3);
  }
}

static cl_int device_info(void *object, void *device, cl_uint what, size_t room, void *out,
                          size_t *size) {
  (void)device;
  return info(object, what, room, out, size);
}

EXPORTED cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id *out, cl_uint *count) {
  if (out && room) *out = (void *)&only;
  if (count) *count = 1;
  return CL_SUCCESS;
}

static cl_int devices(void *platform, cl_ulong type, cl_uint room, void *out, cl_uint *count) {
  (void)platform, (void)type;
  return clIcdGetPlatformIDsKHR(room, out, count);
}

// All arguments are integers or pointers, so these stand for any function of as many.
#pragma GCC diagnostic ignored "-Wunused-parameter"
static cl_int succeed(void) { return CL_SUCCESS; }

static void *make3(long a, long b, cl_int *error) {
  if (error) *error = CL_SUCCESS;
  return make();
}

static void *make4(long a, long b, long c, cl_int *error) { return make3(a, b, error); }
static void *make5(long a, long b, long c, long d, cl_int *error) { return make3(a, b, error); }

static void *make6(long a, long b, long c, long d, long e, cl_int *error) {
  return make3(a, b, error);
}

static cl_int enqueue9(long a, long b, long c, long d, long e, long f, long g, long h,
                       void **event) {
  if (event) *event = make();
  return CL_SUCCESS;
}

EXPORTED void *clGetExtensionFunctionAddress(const char *name) {
  if (!strcmp(name, "clGetPlatformInfo")) return info;
  return strcmp(name, "clIcdGetPlatformIDsKHR") ? NULL : clIcdGetPlatformIDsKHR;
}

__attribute__((constructor)) static void fill_table(void) {
  for (size_t i = 0; i < OBJECTS; i++) objects[i] = &table;
  for (size_t i = 0; i < sizeof table / sizeof(void *); i++) ((void **)&table)[i] = succeed;
#define USE(function, ...)                                         \
  for (void *all[] = {__VA_ARGS__, NULL}, **at = all; *at; at++) { \
    memcpy(*at, &(void *){function}, sizeof(void *));              \
  }
  cl_icd_dispatch *t = &table;
  USE(info, &t->clGetPlatformInfo, &t->clGetDeviceInfo, &t->clGetCommandQueueInfo,
      &t->clGetKernelInfo, &t->clGetEventInfo, &t->clGetEventProfilingInfo, &t->clGetMemObjectInfo,
      &t->clGetProgramInfo)
  USE(device_info, &t->clGetProgramBuildInfo, &t->clGetKernelWorkGroupInfo)
  USE(devices, &t->clGetDeviceIDs)
  USE(make3, &t->clCreateKernel)
  USE(make4, &t->clCreateCommandQueue, &t->clCreateCommandQueueWithProperties)
  USE(make5, &t->clCreateBuffer, &t->clCreateProgramWithSource, &t->clCreateContextFromType)
  USE(make6, &t->clCreateContext)
  USE(enqueue9, &t->clEnqueueNDRangeKernel, &t->clEnqueueReadBuffer, &t->clEnqueueWriteBuffer)
  USE(finish, &t->clFinish)
}
