// What the parts of the flash library share.
#pragma once

#include <flash_common.h>

enum { page_bytes = fl_getPageSize(), sector_bytes = fl_getSectorAddress(1) };

static inline unsigned whole_sectors(unsigned bytes) {
  return (bytes + sector_bytes - 1) / sector_bytes * sector_bytes;
}

// The start of an image. `size` includes it. `data_partition` is an address, and counts only in the
// factory's.
typedef struct {
  char tag[4];
  unsigned size, version, data_partition;
} ImageHeader;

// These return 0 if they succeed.
int __fl_read(unsigned address, unsigned size, void* bytes);
int __fl_read_header(unsigned address, ImageHeader* header);
