// What <flashlib.h> and <quadflashlib.h> share; docs/flash.md has the layout of the flash. Call `fl_connect`
// first. Unless it gives a size or an address, a function returns 0 if it succeeded.
#ifndef _FLASH_COMMON_H_
#define _FLASH_COMMON_H_

#include <flash_chips.h>

#ifdef __XC__
#define _FL_REFERENCE(type) type&
#else
#define _FL_REFERENCE(type) type*
#endif
#ifdef __cplusplus
#define _FL_FUNCTION extern "C"
#else
#define _FL_FUNCTION
#endif

// Programs describe the chips that they may meet. This library asks the chip instead, and ignores them.
#define fl_connectToDevice(ports, chips, count) ((void)(count), fl_connect(ports))
_FL_FUNCTION int fl_copySpec(_FL_REFERENCE(fl_DeviceSpec) chip);  // describes the chip that answered
_FL_FUNCTION int fl_quadEnable(void);                             // the chip always has its four lines
_FL_FUNCTION int fl_disconnect(void);

// The whole chip. A page is programmed at once and a sector erased at once. Programming only clears bits.
_FL_FUNCTION unsigned fl_getJedecId(void);
_FL_FUNCTION unsigned fl_getFlashSize(void);
#define fl_getPageSize() 256u
#define fl_getSectorSize(sector) ((void)(sector), 4096u)
#define fl_getSectorAddress(sector) (4096u * (sector))
#define fl_getNumPages() (fl_getFlashSize() / 256)
#define fl_getNumSectors() (fl_getFlashSize() / 4096)
_FL_FUNCTION int fl_readPage(unsigned address, unsigned char page[]);
_FL_FUNCTION int fl_writePage(unsigned address, const unsigned char page[]);
_FL_FUNCTION int fl_eraseSector(unsigned sector);
_FL_FUNCTION int fl_eraseAll(void);
_FL_FUNCTION int fl_getBusyStatus(void);         // whether the chip is still programming or erasing
_FL_FUNCTION int fl_setProtection(int protect);  // nothing is ever protected, so only 0 succeeds

// The data partition. `fl_writeData` erases as it needs to, and keeps the rest of each sector in `scratch`.
_FL_FUNCTION unsigned fl_setBootPartitionSize(unsigned bytes);  // for this run; gives it in whole sectors
_FL_FUNCTION unsigned fl_getDataPartitionBase(void);
_FL_FUNCTION unsigned fl_getDataPartitionSize(void);
#define fl_getNumDataPages() (fl_getDataPartitionSize() / 256)
#define fl_getNumDataSectors() (fl_getDataPartitionSize() / 4096)
#define fl_getDataSectorSize fl_getSectorSize
#define fl_getWriteScratchSize(offset, size) ((void)(offset), (void)(size), 4096u)
_FL_FUNCTION int fl_readData(unsigned offset, unsigned size, unsigned char bytes[]);
_FL_FUNCTION int fl_writeData(unsigned offset, unsigned size, const unsigned char bytes[],
                              unsigned char scratch[]);
_FL_FUNCTION int fl_readDataPage(unsigned number, unsigned char page[]);
_FL_FUNCTION int fl_writeDataPage(unsigned number, const unsigned char page[]);
_FL_FUNCTION int fl_eraseDataSector(unsigned number);
_FL_FUNCTION int fl_eraseAllDataSectors(void);

// The images of the boot partition: the factory's, and then the upgrades.
typedef struct {
  unsigned startAddress, size, version;
  int factory;
} fl_BootImageInfo;
_FL_FUNCTION int fl_getFactoryImage(_FL_REFERENCE(fl_BootImageInfo) image);
_FL_FUNCTION int fl_getNextBootImage(_FL_REFERENCE(fl_BootImageInfo) image);
_FL_FUNCTION int fl_getImageVersion(_FL_REFERENCE(fl_BootImageInfo) image);
_FL_FUNCTION int fl_deleteImage(_FL_REFERENCE(fl_BootImageInfo) image);
_FL_FUNCTION int fl_startImageRead(_FL_REFERENCE(fl_BootImageInfo) image);
_FL_FUNCTION int fl_readImagePage(unsigned char page[]);

// These two erase a sector in each call. They return 1 to be called again, 0 when the room is ready for
// `fl_writeImagePage`, and -1 if there is none.
_FL_FUNCTION int fl_startImageAdd(_FL_REFERENCE(fl_BootImageInfo) after, unsigned most_bytes,
                                  unsigned padding);
_FL_FUNCTION int fl_startImageReplace(_FL_REFERENCE(fl_BootImageInfo) image, unsigned most_bytes);
_FL_FUNCTION int fl_writeImagePage(const unsigned char page[]);
_FL_FUNCTION int fl_endWriteImage(void);
#define fl_writeImageEnd fl_endWriteImage

#endif
