// Prints the runtime's answers to questions that forced profiling or a wrapper could change.
#include "application.h"

static void show_queue(session *s, cl_command_queue queue) {
  cl_command_queue_properties bits = 99;
  SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof bits, &bits, NULL));
  SHOW(bits);
  SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, 1, &bits, NULL));
  cl_queue_properties list[8];
  size_t size = 99;
  SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 0, NULL, &size));
  SHOW(size);
  SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, size, list, NULL));
  for (size_t i = 0; i < size / sizeof *list; i++) SHOW(list[i]);
  SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 1, list, NULL));

  cl_event event;
  cl_ulong time = 0;
  OK(clEnqueueTask(queue, s->nothing, 0, NULL, &event));
  OK(clWaitForEvents(1, &event));
  SHOW(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
  OK(clReleaseCommandQueue(queue));
  SHOW(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof time, &time, NULL));
  SHOW(time != 0);
  OK(clReleaseEvent(event));
}

static void show_list(session *s, const cl_queue_properties *list) {
  cl_int error = 99;
  cl_command_queue queue = clCreateCommandQueueWithProperties(s->context, s->device, list, &error);
  SHOW(error);
  if (queue) show_queue(s, queue);
}

static void show_errors(session *s) {
  cl_int error = 99;
  cl_event untouched = (cl_event)s;
  SHOW(clCreateCommandQueue(s->context, s->device, 1 << 20, &error));
  SHOW(error);
  SHOW(clCreateCommandQueue(NULL, s->device, 0, &error));
  SHOW(error);
  SHOW(clCreateBuffer(s->context, 0, 0, NULL, &error));
  SHOW(error);
  SHOW(clEnqueueTask(s->queue, s->increment, 0, NULL, &untouched));
  SHOW(untouched == (cl_event)s);
  SHOW(clEnqueueTask(NULL, s->nothing, PLAINLY));
  SHOW(clEnqueueMarkerWithWaitList(s->queue, 1, NULL, NULL));
  SHOW(clEnqueueNDRangeKernel(s->queue, s->nothing, 9, NULL, NULL, NULL, PLAINLY));
  SHOW(clEnqueueCopyBufferRect(NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, 0, PLAINLY));
  SHOW(clEnqueueCopyImage(NULL, NULL, NULL, NULL, NULL, NULL, PLAINLY));
  SHOW(clEnqueueMigrateMemObjects(s->queue, 3, NULL, 0, PLAINLY));
  SHOW(clEnqueueSVMFree(s->queue, 3, NULL, NULL, NULL, PLAINLY));
  SHOW(clSVMAlloc(s->context, 0, 0, 0));
  SHOW(clBuildProgram(NULL, 0, NULL, NULL, NULL, NULL));
  SHOW(clLinkProgram(s->context, 0, NULL, NULL, 2, NULL, NULL, NULL, &error));
  SHOW(error);
  SHOW(clCreateKernelsInProgram(s->program, 1, &(cl_kernel){0}, NULL));
  SHOW(clGetEventProfilingInfo(NULL, CL_PROFILING_COMMAND_END, 0, NULL, NULL));
  SHOW(clWaitForEvents(0, NULL));
  SHOW(clReleaseMemObject(NULL));
  SHOW(clFinish(NULL));
}

SCENARIO(answers) {
  session s = open_session();
  // The same handle usually comes back each time.
  for (cl_command_queue_properties bits = 0; bits < 4; bits++) {
    show_queue(&s, clCreateCommandQueue(s.context, s.device, bits, NULL));
    show_list(&s, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, bits, 0});
  }
  show_list(&s, NULL);
  show_list(&s, (cl_queue_properties[]){0});
  show_list(&s, (cl_queue_properties[]){12345, 1, 0});
  show_errors(&s);
  close_session(&s);
}
