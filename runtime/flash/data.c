// The data partition, which reaches from the end of the boot partition to the end of the flash.
#include <string.h>

#include "chip.h"

static unsigned chosen_base;

unsigned fl_setBootPartitionSize(unsigned bytes) {
  return chosen_base = bytes < fl_getFlashSize() ? whole_sectors(bytes) : fl_getFlashSize();
}

unsigned fl_getDataPartitionBase(void) {
  if (chosen_base != 0) return chosen_base;
  ImageHeader factory;
  if (__fl_read_header(0, &factory) != 0) return 0;
  const unsigned base = factory.data_partition;
  return base != 0 && base % sector_bytes == 0 && base < fl_getFlashSize() ? base : fl_getFlashSize();
}

unsigned fl_getDataPartitionSize(void) { return fl_getFlashSize() - fl_getDataPartitionBase(); }

static int is_outside(unsigned offset, unsigned size) {
  const unsigned all = fl_getDataPartitionSize();
  return offset > all || size > all - offset;
}

int fl_readData(unsigned offset, unsigned size, unsigned char bytes[]) {
  return is_outside(offset, size) || __fl_read(fl_getDataPartitionBase() + offset, size, bytes);
}

int fl_writeData(unsigned offset, unsigned size, const unsigned char bytes[], unsigned char scratch[]) {
  if (is_outside(offset, size)) return 1;
  for (unsigned address = fl_getDataPartitionBase() + offset; size > 0;) {
    const unsigned skipped = address % sector_bytes, sector = address - skipped;
    const unsigned part = size < sector_bytes - skipped ? size : sector_bytes - skipped;
    __fl_read(sector, sector_bytes, scratch);
    memcpy(scratch + skipped, bytes, part);
    fl_eraseSector(sector / sector_bytes);
    for (unsigned page = 0; page < sector_bytes; page += page_bytes)
      fl_writePage(sector + page, scratch + page);
    address += part, bytes += part, size -= part;
  }
  return 0;
}

int fl_readDataPage(unsigned number, unsigned char page[]) {
  return number >= fl_getNumDataPages() || fl_readPage(fl_getDataPartitionBase() + number * page_bytes, page);
}

int fl_writeDataPage(unsigned number, const unsigned char page[]) {
  return number >= fl_getNumDataPages() ||
         fl_writePage(fl_getDataPartitionBase() + number * page_bytes, page);
}

int fl_eraseDataSector(unsigned number) {
  return number >= fl_getNumDataSectors() ||
         fl_eraseSector(fl_getDataPartitionBase() / sector_bytes + number);
}

int fl_eraseAllDataSectors(void) {
  if (fl_getDataPartitionBase() == 0) return fl_eraseAll();
  for (unsigned number = fl_getNumDataSectors(); number-- > 0;) fl_eraseDataSector(number);
  return 0;
}
