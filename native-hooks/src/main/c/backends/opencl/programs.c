// Programs: their builds, the log of a build that failed, and the hash that shows a repeated one.
#include <stdlib.h>
#include <string.h>

#include "backends/opencl/runtime.h"
#include "tables/handle_map.h"
#include "tables/hash.h"

static gs_handle_map hashes;
static gs_field SOURCE_HASH = {.attribute = "gpu.program.source_hash", .type = GS_INTEGER};

// A hash of 0 is unknown, and so is every hash made from it.
static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count) {
  return hash ? gs_hash_bytes(hash, bytes, count) : 0;
}

static uint64_t hash_text(uint64_t hash, const char *text) {
  return text ? hash_bytes(hash, text, strlen(text)) : hash;
}

static uint64_t hash_source(cl_uint count, const char **parts, const size_t *lengths) {
  uint64_t hash = GS_EMPTY_HASH;
  for (cl_uint i = 0; i < count; i++) {
    hash =
        lengths && lengths[i] ? hash_bytes(hash, parts[i], lengths[i]) : hash_text(hash, parts[i]);
  }
  return hash;
}

static uint64_t hash_programs(uint64_t hash, cl_uint count, const cl_program *programs) {
  for (cl_uint i = 0; programs && i < count; i++) {
    uint64_t part = gs_handle_get(&hashes, programs[i]);
    hash = part ? hash_bytes(hash, &part, sizeof part) : 0;
  }
  return hash;
}

// The log of the first device on which the build failed, or NULL. The caller frees it.
static char *failure_log(cl_program program) {
  cl_device_id devices[64];
  size_t filled = 0;
  if (gs_cl.clGetProgramInfo(program, OCL_PROGRAM_DEVICES, sizeof devices, devices, &filled)) {
    return NULL;
  }
  for (cl_device_id *device = devices; device < devices + filled / sizeof *devices; device++) {
    cl_int status = 0;
    size_t size = 0;
    gs_cl.clGetProgramBuildInfo(program, *device, OCL_PROGRAM_BUILD_STATUS, sizeof status, &status,
                                NULL);
    if (status != OCL_BUILD_ERROR) continue;
    gs_cl.clGetProgramBuildInfo(program, *device, OCL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = size > 1 ? calloc(size + 1, 1) : NULL;
    if (!log) continue;
    gs_cl.clGetProgramBuildInfo(program, *device, OCL_PROGRAM_BUILD_LOG, size, log, NULL);
    return log;
  }
  return NULL;
}

static bool leaves_log(cl_int error) {
  return error == OCL_BUILD_PROGRAM_FAILURE || error == OCL_COMPILE_PROGRAM_FAILURE ||
         error == OCL_LINK_PROGRAM_FAILURE || error == OCL_INVALID_BUILD_OPTIONS ||
         error == OCL_INVALID_COMPILER_OPTIONS || error == OCL_INVALID_LINKER_OPTIONS;
}

static cl_int end_build(gs_call *call, cl_program program, uint64_t hash, cl_int result) {
  call->record.end = gs_now_since(call->record.start);
  if (hash) gs_put(&call->record, &GS_PROGRAM_HASH, hash & GS_MAX_VALUE);
  char *log = program && leaves_log(result) ? failure_log(program) : NULL;
  call->message = log;
  gs_cl_end(call, result);
  free(log);
  return result;
}

// It tells that two builds differ only in their options.
static void put_source(gs_call *call, cl_program program) {
  uint64_t hash = gs_handle_get(&hashes, program);
  if (hash) gs_put(&call->record, &SOURCE_HASH, hash & GS_MAX_VALUE);
}

static cl_program created(gs_call *call, cl_program program, const cl_int *error) {
  gs_object_made(GS_OPENCL, GS_PROGRAM, call->record.name, program);
  gs_cl_end(call, program ? OCL_SUCCESS : *error);
  return program;
}

#define CREATOR(result, name, parameters, arguments, hash)            \
  cl_program gs_##name parameters {                                   \
    GS_CL_CATCH(error);                                               \
    GS_CL_BEGIN(call);                                                \
    cl_program program = created(&call, gs_cl.name arguments, error); \
    if (program) gs_handle_put(&hashes, program, hash);               \
    return program;                                                   \
  }
GS_CL_PROGRAM_CREATORS(CREATOR)

cl_program gs_clCreateProgramWithILKHR(GS_CL_REAL(clCreateProgramWithILKHR), cl_context context,
                                       const void *code, size_t length, cl_int *error) {
  GS_CL_CATCH(error);
  GS_CL_BEGIN(call);
  cl_program program = created(&call, real(context, code, length, error), error);
  if (program) gs_handle_put(&hashes, program, hash_bytes(GS_EMPTY_HASH, code, length));
  return program;
}

cl_int gs_clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                         const char *options, gs_cl_program_callback *callback, void *data) {
  uint64_t hash = hash_text(hash_programs(GS_EMPTY_HASH, 1, &program), options);
  GS_CL_BEGIN(call);
  put_source(&call, program);
  cl_int result = gs_cl.clBuildProgram(program, count, devices, options, callback, data);
  return end_build(&call, program, hash, result);
}

cl_int gs_clCompileProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                           const char *options, cl_uint header_count, const cl_program *headers,
                           const char **header_names, gs_cl_program_callback *callback,
                           void *data) {
  uint64_t hash = hash_programs(hash_text(GS_EMPTY_HASH, "compile"), 1, &program);
  hash = hash_text(hash_programs(hash, header_count, headers), options);
  GS_CL_BEGIN(call);
  put_source(&call, program);
  cl_int result = gs_cl.clCompileProgram(program, count, devices, options, header_count, headers,
                                         header_names, callback, data);
  // A link of this object differs from a link of the same source compiled another way.
  if (!result) gs_handle_put(&hashes, program, hash);
  return end_build(&call, program, hash, result);
}

cl_program gs_clLinkProgram(cl_context context, cl_uint count, const cl_device_id *devices,
                            const char *options, cl_uint input_count, const cl_program *inputs,
                            gs_cl_program_callback *callback, void *data, cl_int *error) {
  GS_CL_CATCH(error);
  uint64_t hash = hash_programs(hash_text(GS_EMPTY_HASH, "link"), input_count, inputs);
  hash = hash_text(hash, options);
  GS_CL_BEGIN(call);
  // A link that fails may still return a program, to carry the log.
  cl_program program = gs_cl.clLinkProgram(context, count, devices, options, input_count, inputs,
                                           callback, data, error);
  gs_handle_put(&hashes, program, hash);
  gs_object_made(GS_OPENCL, GS_PROGRAM, call.record.name, program);
  end_build(&call, program, hash, *error);
  return program;
}

cl_int gs_clReleaseProgram(cl_program program) {
  gs_handle_remove(&hashes, program);
  gs_release_object(program);
  return GS_CL_CHECKED(gs_cl.clReleaseProgram(program));
}
