#!/usr/bin/env bash
# The flash library against --flash: the data partition, an upgrade, and what the file holds afterwards.
source "$(dirname "$0")/../../support/common.sh"

cat >update.c <<'EOF'
#include <assert.h>
#include <quadflashlib.h>
#include <stdio.h>
#include <string.h>
#include <xs1.h>

static unsigned char page[256], scratch[4096];

int main(void) {
  fl_QSPIPorts ports = {XS1_PORT_1B, XS1_PORT_1C, XS1_PORT_4B, XS1_CLKBLK_1};
  if (fl_connect(&ports) != 0) return puts("no flash"), 0;
  fl_BootImageInfo factory, image;
  assert(fl_getFactoryImage(&factory) == 0);
  image = factory;
  if (fl_getNextBootImage(&image) == 0) {
    assert(fl_startImageRead(&image) == 0 && fl_readImagePage(page) == 0 && fl_readImagePage(page) == 0);
    assert(fl_readImagePage(scratch) != 0);
    printf("version %u at %x: %s\n", image.version, image.startAddress, page);
    return fl_deleteImage(&image);
  }

  assert(fl_startImageAdd(&factory, 0x10000, 0) == -1);
  int calls = 1;
  while (fl_startImageAdd(&factory, 5000, 0) == 1) ++calls;
  memcpy(page, (unsigned[]){0x4d495358, 300, 7, 0}, 16);
  assert(fl_writeImagePage(page) == 0);
  strcpy((char*)page, "upgrade");
  assert(fl_writeImagePage(page) == 0 && fl_endWriteImage() == 0);

  assert(fl_writeData(4094, 4, (const unsigned char*)"WXYZ", scratch) == 0);
  assert(fl_readData(fl_getDataPartitionSize() - 1, 2, page) != 0);
  memset(page, 0xdf, sizeof page);  // programming only clears bits, and this one makes capitals
  assert(fl_writeDataPage(0, page) == 0 && fl_readData(0, 4, page) == 0);
  printf("%x %x %d %.4s\n", fl_getJedecId(), fl_getDataPartitionBase(), calls, page);
}
EOF
xcc -O2 -target=XK-EVK-XU316 update.c -lquadflash -o update.xe
same "$(xsim update.xe)" 'no flash'

printf 'XSIM\x00\x11\0\0\1\0\0\0\0\0\1\0' >flash.bin
truncate -s 65536 flash.bin
printf data >>flash.bin
same "$(xsim --flash flash.bin update.xe 2>&1)" '9d6016 10000 2 DATA'
same "$(tail -c +$((65536 + 4095)) flash.bin | head -c 5 | od -An -tx1)" ' 57 58 59 5a ff'
same "$(xsim --flash flash.bin update.xe)" 'version 7 at 2000: upgrade'
same "$(tail -c +$((0x2001)) flash.bin | head -c 2 | od -An -tx1)" ' ff ff'

# A driver that sends the chip's commands itself, as the library describes them.
cat >driver.c <<'EOF'
#include <quadflashlib.h>
#include <stdio.h>
#include <xs1.h>
void fl_int_sendSingleByteCommand(unsigned char command);
void fl_int_write(unsigned char command, unsigned address, const unsigned char bytes[], unsigned size);
int main(void) {
  fl_QSPIPorts ports = {XS1_PORT_1B, XS1_PORT_1C, XS1_PORT_4B, XS1_CLKBLK_1};
  fl_QuadDeviceSpec chip = FL_QUADDEVICE_ISSI_IS25LQ016B;
  if (fl_connectToDevice(&ports, &chip, 1) || fl_copySpec(&chip) || fl_quadEnable()) return 1;
  fl_int_sendSingleByteCommand(chip.writeEnableCommand);
  fl_int_write(chip.programPageCommand, 0x3001, (const unsigned char*)"raw", 4);
  const int was_busy = fl_getBusyStatus();
  while (fl_getBusyStatus()) continue;
  unsigned char text[4];
  const unsigned boot = fl_setBootPartitionSize(0x2001);
  fl_readData(1, sizeof text, text);
  printf("%u %d %x %s\n", chip.numPages * chip.pageSize, was_busy, boot, text);
}
EOF
xcc -Wall -Werror -target=XK-EVK-XU316 driver.c -o driver.xe
same "$(xsim --flash driver.bin driver.xe)" '4194304 1 3000 raw'

cat >single.xc <<'EOF'
#include <flash.h>
#include <platform.h>
fl_SPIPorts ports = {PORT_SPI_MISO, PORT_SPI_SS, PORT_SPI_CLK, PORT_SPI_MOSI, XS1_CLKBLK_1};
int main(void) {
  unsigned char bytes[4];
  return fl_connect(ports) || fl_readData(0, 4, bytes) || bytes[3] != 'A';
}
EOF
xcc -target=XK-1A single.xc -lflash -o single.xe
xsim --flash flash.bin single.xe

fails xsim --flash single.xc single.xe
