#include "device/identity.h"

#include <stdio.h>
#include <string.h>

gs_name gs_describe_device(uint16_t number, const gs_device_identity *identity) {
  const char *name = identity->name ? identity->name : "";
  const char *uuid = identity->uuid && !strchr(identity->uuid, ',') ? identity->uuid : "";
  char index[16] = "", pci_id[40] = "", text[GS_MAX_NAME_BYTES];
  if (identity->index >= 0) snprintf(index, sizeof index, "%d", identity->index);
  if (identity->has_pci_id) {
    snprintf(pci_id, sizeof pci_id, "%04x:%02x:%02x.%x", identity->pci_domain, identity->pci_bus,
             identity->pci_device, identity->pci_function);
  }
  snprintf(text, sizeof text, "%s,%.64s,%s,%s", index, uuid, pci_id, name);
  gs_name described = gs_intern_constant(text);
  if (number) {
    gs_device *device = &gs_flight->devices[number - 1];
    __atomic_store_n(&device->identity, described, __ATOMIC_RELEASE);
    __atomic_store_n(&device->name, *name ? gs_intern_constant(name) : 0, __ATOMIC_RELEASE);
  }
  return described;
}

bool gs_parse_pci_id(const char *text, gs_device_identity *identity) {
  return sscanf(text, "%x:%x:%x.%x", &identity->pci_domain, &identity->pci_bus,
                &identity->pci_device, &identity->pci_function) == 4;
}

const char *gs_format_uuid(char text[GS_UUID_TEXT_BYTES], const char *prefix,
                           const uint8_t bytes[16]) {
  static const uint8_t NONE[16];
  if (!memcmp(bytes, NONE, sizeof NONE)) return NULL;
  char *end = text + sprintf(text, "%.8s", prefix);
  for (int i = 0; i < 16; i++) {
    end += sprintf(end, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x", bytes[i]);
  }
  return text;
}
