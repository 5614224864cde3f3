#include "backends/rocm/hsa/agents.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/rocm/hsa/calls.h"

enum { MAX_AGENTS = 128, MAX_POOLS = 1024, NAME_BYTES = 64 };

static gs_field ISA = {.attribute = "gpu.device.isa", .type = GS_STRING};
static gs_field COMPUTE_UNITS = {.attribute = "gpu.device.compute_units", .type = GS_INTEGER};

static gs_hsa_agent agents[MAX_AGENTS];
static struct device_pool {
  gs_hsa_handle handle;
  const gs_hsa_agent *gpu;
} device_pools[MAX_POOLS];
static int agent_count, pool_count;

static gs_name text_of(gs_hsa_handle agent, int attribute) {
  char text[NAME_BYTES + 1] = {0};
  return !gs_rocr.hsa_agent_get_info(agent, attribute, text) && *text ? gs_intern(text) : 0;
}

static int add_pool(gs_hsa_handle pool, void *gpu) {
  if (pool_count < MAX_POOLS) device_pools[pool_count++] = (struct device_pool){pool, gpu};
  return 0;
}

gs_name gs_hsa_uuid(const char digits[16]) {
  char text[24];
  snprintf(text, sizeof text, "GPU-%.16s", digits);
  return strspn(text + 4, "0123456789abcdef") == 16 ? gs_intern_constant(text) : 0;
}

static gs_device_identity identity_of(const gs_hsa_agent *gpu) {
  return (gs_device_identity){
      .name = gs_name_text(gpu->name),
      .index = gpu->index,
      .uuid = gs_name_text(gpu->uuid),
      .has_pci_id = gpu->has_pci_id,
      .pci_domain = gpu->pci_domain,
      .pci_bus = gpu->pci_location >> 8 & 0xff,
      .pci_device = gpu->pci_location >> 3 & 0x1f,
      .pci_function = gpu->pci_location & 7,
  };
}

gs_name gs_hsa_describe(const gs_hsa_agent *gpu, uint16_t device) {
  gs_device_identity identity = identity_of(gpu);
  return gs_describe_device(device, &identity);
}

static void give_index(gs_hsa_agent *gpu, int index) {
  gpu->index = index;
  gpu->identity = gs_hsa_describe(gpu, 0);
}

static bool is_at_same_address(const gs_device_identity *a, const gs_device_identity *b) {
  return a->has_pci_id && b->has_pci_id && a->pci_domain == b->pci_domain &&
         a->pci_bus == b->pci_bus && a->pci_device == b->pci_device &&
         a->pci_function == b->pci_function;
}

// Partitions of one GPU may share an address, and are then paired in order.
void gs_hsa_agree_with_hip(gs_device_identity *devices, int count) {
  bool paired[GS_MAX_DEVICES] = {false};
  for (gs_hsa_agent *gpu = agents; gpu < agents + agent_count; gpu++) {
    if (!gpu->is_gpu) continue;
    gs_device_identity own = identity_of(gpu);
    int i = 0;
    while (i < count && (paired[i] || !is_at_same_address(&devices[i], &own))) i++;
    give_index(gpu, i < count ? i : GS_NO_INDEX);
    if (i == count) continue;
    paired[i] = true;
    devices[i] = identity_of(gpu);
  }
}

void gs_hsa_complete_identity(gs_device_identity *device) {
  gs_device_identity found = {0};
  int matches = 0;
  for (const gs_hsa_agent *gpu = agents; gpu < agents + agent_count; gpu++) {
    gs_device_identity own = identity_of(gpu), asked = *device;
    if (!asked.has_pci_id) asked.pci_domain = own.pci_domain;
    asked.has_pci_id = true;
    if (is_at_same_address(&asked, &own) && !matches++) found = own;
  }
  if (matches != 1) return;
  device->has_pci_id = true;
  device->pci_domain = found.pci_domain;
  device->uuid = found.uuid;
}

// ROCr does not read these two, so it then lists the GPUs otherwise than HIP will.
static bool hip_renumbers(void) {
  const char *hip = getenv("HIP_VISIBLE_DEVICES"), *cuda = getenv("CUDA_VISIBLE_DEVICES");
  return (hip && *hip) || (cuda && *cuda);
}

static void identify(gs_hsa_agent *gpu, int position) {
  char uuid[NAME_BYTES] = {0};
  gs_hsa_handle handle = gpu->handle;
  // A GPU agent's own name is its instruction set, such as gfx90a.
  gpu->isa = text_of(handle, GS_HSA_AGENT_INFO_NAME);
  gpu->name = text_of(handle, GS_HSA_AMD_AGENT_INFO_PRODUCT_NAME);
  if (!gpu->name) gpu->name = gpu->isa;
  gs_rocr.hsa_agent_get_info(handle, GS_HSA_AMD_AGENT_INFO_UUID, uuid);
  gpu->uuid = gs_hsa_uuid(uuid + strlen("GPU-"));
  gpu->has_pci_id =
      !gs_rocr.hsa_agent_get_info(handle, GS_HSA_AMD_AGENT_INFO_DOMAIN, &gpu->pci_domain) &&
      !gs_rocr.hsa_agent_get_info(handle, GS_HSA_AMD_AGENT_INFO_BDFID, &gpu->pci_location);
  give_index(gpu, hip_renumbers() ? GS_NO_INDEX : position);
}

static int add_agent(gs_hsa_handle handle, void *gpu_count) {
  int type;
  if (agent_count == MAX_AGENTS) return 0;
  if (gs_rocr.hsa_agent_get_info(handle, GS_HSA_AGENT_INFO_DEVICE, &type)) return 0;
  if (type != GS_HSA_DEVICE_TYPE_CPU && type != GS_HSA_DEVICE_TYPE_GPU) return 0;

  gs_hsa_agent *agent = &agents[agent_count++];
  *agent = (gs_hsa_agent){.handle = handle, .is_gpu = type == GS_HSA_DEVICE_TYPE_GPU};
  if (!agent->is_gpu) return 0;
  identify(agent, (*(int *)gpu_count)++);
  gs_rocr.hsa_agent_get_info(handle, GS_HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT,
                             &agent->compute_units);
  gs_rocr.hsa_amd_agent_iterate_memory_pools(handle, add_pool, agent);
  return 0;
}

void gs_hsa_find_agents(void) {
  agent_count = pool_count = 0;
  int gpu_count = 0;
  gs_rocr.hsa_iterate_agents(add_agent, &gpu_count);
}

const gs_hsa_agent *gs_hsa_agent_of(gs_hsa_handle handle) {
  for (int i = 0; i < agent_count; i++) {
    if (agents[i].handle == handle) return &agents[i];
  }
  return NULL;
}

const gs_hsa_agent *gs_hsa_gpu_of_pool(gs_hsa_handle pool) {
  for (int i = 0; i < pool_count; i++) {
    if (device_pools[i].handle == pool) return device_pools[i].gpu;
  }
  return NULL;
}

void gs_hsa_put_device(gs_record *record, const gs_hsa_agent *gpu) {
  gs_put(record, &ISA, gpu->isa);
  if (gpu->compute_units) gs_put(record, &COMPUTE_UNITS, gpu->compute_units);
}
