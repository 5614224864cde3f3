// A program that writes its own packets, and starts and stops the runtime itself.
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include "own.h"

static hsa_status_t find_gpu(hsa_agent_t agent, void *found) {
  hsa_device_type_t type;
  CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
  if (type == HSA_DEVICE_TYPE_GPU) *(hsa_agent_t *)found = agent;
  return HSA_STATUS_SUCCESS;
}

static uint64_t load_kernel(hsa_agent_t gpu, const void *code, size_t bytes) {
  hsa_code_object_reader_t reader;
  hsa_executable_t executable;
  hsa_executable_symbol_t symbol;
  uint64_t kernel;
  CHECK(hsa_code_object_reader_create_from_memory(code, bytes, &reader));
  CHECK(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
                                  &executable));
  CHECK(hsa_executable_load_agent_code_object(executable, gpu, reader, NULL, NULL));
  CHECK(hsa_executable_freeze(executable, NULL));
  CHECK(hsa_executable_get_symbol_by_name(executable, "thread0.kd", &gpu, &symbol));
  CHECK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel));
  return kernel;
}

static void dispatch(hsa_queue_t *queue, uint64_t kernel, uint32_t grid, hsa_signal_t done) {
  uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
  hsa_kernel_dispatch_packet_t *packet = queue->base_address;
  packet += index % queue->size;
  *packet = (hsa_kernel_dispatch_packet_t){
      .header = HSA_PACKET_TYPE_INVALID,
      .setup = 1,
      .workgroup_size_x = 1,
      .grid_size_x = grid,
      .kernel_object = kernel,
      .completion_signal = done,
  };
  __atomic_store_n(&packet->header, HSA_PACKET_TYPE_KERNEL_DISPATCH, __ATOMIC_RELEASE);
  hsa_signal_store_screlease(queue->doorbell_signal, index);
}

// One signal serves every dispatch, and is reset or destroyed as soon as each has finished.
NATIVE(launchWithHsa)(JNIEnv *env, jclass owner, jbyteArray code, jint count) {
  (void)owner;
  hsa_agent_t gpu;
  hsa_queue_t *queue;
  hsa_signal_t done;
  jbyte *bytes = (*env)->GetByteArrayElements(env, code, NULL);
  CHECK(hsa_init());
  CHECK(hsa_iterate_agents(find_gpu, &gpu));
  uint64_t kernel = load_kernel(gpu, bytes, (*env)->GetArrayLength(env, code));
  CHECK(hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_SINGLE, NULL, NULL, 0, 0, &queue));
  CHECK(hsa_signal_create(0, 0, NULL, &done));
  for (int grid = 1; grid <= count; grid++) {
    hsa_signal_store_relaxed(done, 1);
    dispatch(queue, kernel, grid, done);
    if (grid % 2) {
      hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
                                HSA_WAIT_STATE_BLOCKED);
    }
    while (hsa_signal_load_scacquire(done)) {
    }
  }
  CHECK(hsa_signal_destroy(done));
  CHECK(hsa_queue_destroy(queue));
  CHECK(hsa_shut_down());
  (*env)->ReleaseByteArrayElements(env, code, bytes, JNI_ABORT);
}
