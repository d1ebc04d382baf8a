// The boot partition. Each image starts on a sector, and there may be erased sectors between them.
#include <string.h>

#include "chip.h"

// The image that is being read, and the room that is being erased or written.
static struct {
  unsigned next, end;
} reading;
static struct {
  unsigned start, end, erased, written;
} writing;

int __fl_read_header(unsigned address, ImageHeader* header) {
  return __fl_read(address, sizeof *header, header) != 0 || memcmp(header->tag, "XSIM", 4) != 0 ||
         header->size < sizeof *header || header->size > fl_getFlashSize() - address;
}

static int image_at(unsigned address, fl_BootImageInfo* image) {
  ImageHeader header;
  if (__fl_read_header(address, &header) != 0) return 1;
  *image = (fl_BootImageInfo){address, header.size, header.version, address == 0};
  return 0;
}

int fl_getFactoryImage(fl_BootImageInfo* image) { return image_at(0, image); }
int fl_getImageVersion(fl_BootImageInfo* image) { return image->version; }

int fl_getNextBootImage(fl_BootImageInfo* image) {
  const unsigned end = fl_getDataPartitionBase();
  for (unsigned address = whole_sectors(image->startAddress + image->size); address < end;
       address += sector_bytes) {
    if (image_at(address, image) == 0) return 0;
  }
  return 1;
}

int fl_deleteImage(fl_BootImageInfo* image) {
  return image->factory || fl_eraseSector(image->startAddress / sector_bytes);
}

int fl_startImageRead(fl_BootImageInfo* image) {
  reading.next = image->startAddress;
  reading.end = image->startAddress + image->size;
  return 0;
}

int fl_readImagePage(unsigned char page[]) {
  if (reading.next >= reading.end) return 1;
  reading.next += page_bytes;
  return fl_readPage(reading.next - page_bytes, page);
}

// The room must end before the image that follows `earlier`. A call for other room than the last starts
// afresh.
static int make_room(unsigned start, unsigned bytes, fl_BootImageInfo earlier) {
  if (bytes == 0 || bytes > fl_getFlashSize()) return -1;
  const unsigned end = start + whole_sectors(bytes);
  if (start != writing.start || end != writing.end || writing.written != start) {
    const unsigned limit =
        fl_getNextBootImage(&earlier) == 0 ? earlier.startAddress : fl_getDataPartitionBase();
    if (end > limit) return -1;
    writing.start = writing.erased = writing.written = start;
    writing.end = end;
  }
  if (writing.erased < end) {
    fl_eraseSector(writing.erased / sector_bytes);
    writing.erased += sector_bytes;
  }
  return writing.erased < end;
}

int fl_startImageAdd(fl_BootImageInfo* after, unsigned most_bytes, unsigned padding) {
  if (padding > fl_getFlashSize()) return -1;
  return make_room(whole_sectors(after->startAddress + after->size + padding), most_bytes, *after);
}

int fl_startImageReplace(fl_BootImageInfo* image, unsigned most_bytes) {
  return image->factory ? -1 : make_room(image->startAddress, most_bytes, *image);
}

int fl_writeImagePage(const unsigned char page[]) {
  if (writing.erased < writing.end || writing.written >= writing.end) return 1;
  writing.written += page_bytes;
  return fl_writePage(writing.written - page_bytes, page);
}

int fl_endWriteImage(void) {
  fl_BootImageInfo image;
  const int is_whole = image_at(writing.start, &image) == 0 && image.size <= writing.written - writing.start;
  memset(&writing, 0, sizeof writing);
  return !is_whole;
}
