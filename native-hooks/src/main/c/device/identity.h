// What tells a device from its twins.
#ifndef GPUSPAN_DEVICE_IDENTITY_H
#define GPUSPAN_DEVICE_IDENTITY_H

#include "flight/devices.h"
#include "record/names.h"

// What a runtime says of a device. Leave out what it does not say.
typedef struct {
  const char *name;
  int index;  // or GS_NO_INDEX
  // As the vendor's own tools print it, such as "GPU-" and then gs_format_uuid's text for NVIDIA.
  const char *uuid;
  bool has_pci_id;
  unsigned pci_domain, pci_bus, pci_device, pci_function;
} gs_device_identity;

// Returns the value of GS_DEVICE_IDENTITY for the device's records, which becomes all of their
// attributes about it. Keep it with the device. `device` may be 0.
gs_name gs_describe_device(uint16_t device, const gs_device_identity *identity);

// Reads "domain:bus:device.function", in hexadecimal. Returns whether the text has that form.
bool gs_parse_pci_id(const char *text, gs_device_identity *identity);

enum { GS_UUID_TEXT_BYTES = 48 };

// Writes a short prefix, then 8-4-4-4-12 digits. Returns `text`, or NULL if all the bytes are 0.
const char *gs_format_uuid(char text[GS_UUID_TEXT_BYTES], const char *prefix,
                           const uint8_t bytes[16]);

#endif
