// How a program describes a flash chip. xsim's library needs no description, but drivers read one after
// `fl_copySpec`.
#ifndef _FLASH_CHIPS_H_
#define _FLASH_CHIPS_H_

typedef enum { PROT_TYPE_NONE, PROT_TYPE_SR, PROT_TYPE_SECS, PROT_TYPE_SR_2X } fl_ProtectionType;
typedef enum { SECTOR_LAYOUT_REGULAR, SECTOR_LAYOUT_IRREGULAR } fl_SectorLayout;

// Programs fill this in by position. Sizes are in bytes, and SR is the chip's status register.
typedef struct {
  unsigned flashId, pageSize, numPages, addrSize, clockDiv;
  unsigned idCommand, idDummyBytes, idBytes, idValue;
  unsigned sectorEraseCommand, sectorEraseSize, writeEnableCommand, writeDisableCommand;
  fl_ProtectionType protectionType;
  unsigned char protection[2][2];
  unsigned programPageCommand, readCommand, readDummyBytes;
  fl_SectorLayout sectorLayout;
  struct {
    unsigned regularSectorSize;
    struct {
      unsigned sectorCount;
      unsigned char sectorSizesLog2[32];
    } irregularSectorSizes;
  } sectorSizes;
  unsigned readSRCommand, writeSRCommand, wipBitMask;
} fl_DeviceSpec;

// clang-format off
#define FL_QUADDEVICE_DEFAULT {                       \
  0, 256, 0, 3, 4,                                    \
  0x9f, 0, 3, 0,                                      \
  0x20, 4096, 0x06, 0x04,                             \
  PROT_TYPE_NONE, {{0, 0}, {0, 0}},                   \
  0x02, 0xeb, 1,                                      \
  SECTOR_LAYOUT_REGULAR, {4096, {0, {0}}},            \
  0x05, 0x01, 0x01}
// clang-format on

// The chips on XMOS's boards, which programs list by name. Whichever is named, it is xsim's chip that
// answers.
#define FL_QUADDEVICE_ISSI_IS25LQ080B FL_QUADDEVICE_DEFAULT
#define FL_QUADDEVICE_ISSI_IS25LQ016B FL_QUADDEVICE_DEFAULT
#define FL_QUADDEVICE_ISSI_IS25LQ032B FL_QUADDEVICE_DEFAULT
#define FL_QUADDEVICE_SPANSION_S25FL116K FL_QUADDEVICE_DEFAULT
#define FL_QUADDEVICE_SPANSION_S25FL132K FL_QUADDEVICE_DEFAULT
#define FL_QUADDEVICE_SPANSION_S25FL164K FL_QUADDEVICE_DEFAULT
#define FL_DEVICE_ATMEL_AT25DF041A FL_QUADDEVICE_DEFAULT
#define FL_DEVICE_ATMEL_AT25FS010 FL_QUADDEVICE_DEFAULT
#define FL_DEVICE_NUMONYX_M25P10 FL_QUADDEVICE_DEFAULT
#define FL_DEVICE_NUMONYX_M25P16 FL_QUADDEVICE_DEFAULT
#define FL_DEVICE_WINBOND_W25X10 FL_QUADDEVICE_DEFAULT
#define FL_DEVICE_WINBOND_W25X20 FL_QUADDEVICE_DEFAULT
#define FL_DEVICE_WINBOND_W25X40 FL_QUADDEVICE_DEFAULT

#endif
