#include "backends/opencl/devices.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "backends/opencl/platforms.h"
#include "backends/rocm/hsa/agents.h"
#include "device/identity.h"

enum { NVIDIA = 0x10DE, MAX_NESTING = 16 };

const char *gs_cl_pci_folder = "/sys/bus/pci/devices";

// Guards adding devices. It is never held across a call to the runtime.
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
static gs_cl_device devices[GS_MAX_DEVICES];
static _Atomic size_t device_count;

// Nothing is known of its runtime, so it is asked in the way that disturbs none.
static gs_cl_device unknown_device = {.awaits_flushes = true};

#define ASK(device, what, answer) \
  (!gs_cl.clGetDeviceInfo(device, what, sizeof(answer), &(answer), NULL))

static int index_of(cl_platform_id platform, cl_device_id device) {
  cl_device_id listed[GS_CL_MAX_LISTED];
  cl_uint count = gs_cl_list_devices(platform, listed);
  for (cl_uint i = 0; i < count; i++) {
    if (listed[i] == device) return (int)i;
  }
  return GS_NO_INDEX;
}

void *gs_cl_ask_device(cl_device_id device, cl_uint what, size_t *bytes) {
  *bytes = 0;
  if (gs_cl.clGetDeviceInfo(device, what, 0, NULL, bytes)) return NULL;
  void *answer = calloc(*bytes + 1, 1);
  if (answer) gs_cl.clGetDeviceInfo(device, what, *bytes, answer, NULL);
  return answer;
}

// PoCL answers the queries of extensions that a device lacks, with zeros.
static bool lists(const char *extensions, const char *name) {
  return extensions && strstr(extensions, name);
}

// For a query that leaves the domain out. Cloud machines give each GPU a domain of its own and the
// same address in it, so an address that is not unique stays unknown.
static bool find_pci_domain(gs_device_identity *id) {
  DIR *folder = opendir(gs_cl_pci_folder);
  if (!folder) return false;
  int matches = 0;
  for (const struct dirent *entry; (entry = readdir(folder));) {
    gs_device_identity listed;
    if (gs_parse_pci_id(entry->d_name, &listed) && listed.pci_bus == id->pci_bus &&
        listed.pci_device == id->pci_device && listed.pci_function == id->pci_function) {
      id->pci_domain = listed.pci_domain;
      matches++;
    }
  }
  closedir(folder);
  return matches == 1;
}

static bool find_pci_id(cl_device_id device, const char *extensions, gs_device_identity *id) {
  gs_cl_pci_bus_info info;
  if (lists(extensions, "cl_khr_pci_bus_info") && ASK(device, OCL_DEVICE_PCI_BUS_INFO_KHR, info)) {
    id->pci_domain = info.pci_domain;
    id->pci_bus = info.pci_bus;
    id->pci_device = info.pci_device;
    id->pci_function = info.pci_function;
    return true;
  }
  cl_uint slot;
  if (lists(extensions, "cl_nv_device_attribute_query") &&
      ASK(device, OCL_DEVICE_PCI_BUS_ID_NV, id->pci_bus) &&
      ASK(device, OCL_DEVICE_PCI_SLOT_ID_NV, slot)) {
    id->pci_device = slot >> 3;
    id->pci_function = slot & 7;
    return ASK(device, OCL_DEVICE_PCI_DOMAIN_ID_NV, id->pci_domain) || find_pci_domain(id);
  }
  gs_cl_amd_topology topology;
  if (lists(extensions, "cl_amd_device_attribute_query") &&
      ASK(device, OCL_DEVICE_TOPOLOGY_AMD, topology) &&
      topology.type == OCL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD) {
    id->pci_bus = topology.bus;
    id->pci_device = topology.device;
    id->pci_function = topology.function;
    return find_pci_domain(id);
  }
  return false;
}

static const char *uuid_of(cl_device_id device, const char *extensions, char *text) {
  uint8_t bytes[OCL_UUID_SIZE_KHR];
  cl_uint vendor;
  if (!lists(extensions, "cl_khr_device_uuid") || !ASK(device, OCL_DEVICE_UUID_KHR, bytes)) {
    return NULL;
  }
  bool is_nvidia = ASK(device, OCL_DEVICE_VENDOR_ID, vendor) && vendor == NVIDIA;
  return gs_format_uuid(text, is_nvidia ? "GPU-" : "", bytes);
}

static bool is_of_type(cl_device_id device, cl_bitfield wanted) {
  cl_bitfield type;
  return ASK(device, OCL_DEVICE_TYPE, type) && type & wanted;
}

// Intel's runtime for CPUs has a name like that of the one for its GPUs, but is another program.
static bool awaits_flushes(cl_platform_id platform, cl_device_id device) {
  return gs_cl_platform_is(platform, GS_CL_AMD) ||
         (gs_cl_platform_is(platform, GS_CL_INTEL) && is_of_type(device, OCL_DEVICE_TYPE_GPU));
}

static gs_cl_device *find(cl_device_id handle) {
  for (size_t i = device_count; i--;) {
    if (devices[i].handle == handle) return &devices[i];
  }
  return NULL;
}

__attribute__((cold, noinline)) static gs_cl_device *add(cl_device_id handle) {
  int saved = errno;
  cl_platform_id platform;
  if (!ASK(handle, OCL_DEVICE_PLATFORM, platform)) platform = NULL;
  char name[GS_MAX_NAME_BYTES] = "", uuid[GS_UUID_TEXT_BYTES];
  char *extensions = gs_cl_ask_device(handle, OCL_DEVICE_EXTENSIONS, &(size_t){0});
  gs_cl.clGetDeviceInfo(handle, OCL_DEVICE_NAME, sizeof name - 1, name, NULL);
  gs_device_identity identity = {
      .name = name, .index = index_of(platform, handle), .uuid = uuid_of(handle, extensions, uuid)};
  identity.has_pci_id = find_pci_id(handle, extensions, &identity);
  free(extensions);
  if (gs_cl_platform_is(platform, GS_CL_AMD)) gs_hsa_complete_identity(&identity);
  bool awaits = awaits_flushes(platform, handle);
  bool compiles_late =
      gs_cl_platform_is(platform, GS_CL_POCL) && is_of_type(handle, OCL_DEVICE_TYPE_CPU);

  pthread_mutex_lock(&adding);
  gs_cl_device *device = find(handle);
  if (!device && device_count < GS_MAX_DEVICES) {
    device = &devices[device_count];
    device->handle = handle;
    device->number = gs_device_for(GS_OPENCL, (uintptr_t)handle, identity.index);
    device->identity = gs_describe_device(device->number, &identity);
    device->awaits_flushes = awaits;
    device->compiles_late = compiles_late;
    device_count++;
  }
  pthread_mutex_unlock(&adding);
  errno = saved;
  return device ? device : &unknown_device;
}

// Only whole devices are listed, since a sub-device's handle can be reused for another.
gs_cl_device *gs_cl_device_for(cl_device_id handle) {
  for (int depth = 0; handle && depth < MAX_NESTING; depth++) {
    gs_cl_device *known = find(handle);
    if (known) return known;
    cl_device_id parent;
    if (!ASK(handle, OCL_DEVICE_PARENT_DEVICE, parent) || !parent) return add(handle);
    handle = parent;
  }
  return &unknown_device;
}

uint16_t gs_cl_device_number(cl_context context) {
  cl_device_id only = NULL;
  if (!gs_cl.clGetContextInfo ||
      gs_cl.clGetContextInfo(context, OCL_CONTEXT_DEVICES, sizeof only, &only, NULL)) {
    return 0;
  }
  return gs_cl_device_for(only)->number;
}
