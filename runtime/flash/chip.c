// The flash chip's commands. The thread makes every edge of the clock itself, so no clock block is needed.
#include "chip.h"

#include <flashlib.h>
#undef fl_connect
#include <quadflashlib.h>
#include <xcore/port.h>

enum {
  program_page = 0x02,
  read_single = 0x0b,
  read_quad = 0x6b,
  read_status = 0x05,
  enable_writing = 0x06,
  erase_sector = 0x20,
  erase_chip = 0xc7,
  identify = 0x9f,
};

// With four lines, `to_flash` and `from_flash` are one port.
static port_t select, clock, to_flash, from_flash;
static unsigned identity, flash_bytes;

static int is_quad(void) { return to_flash == from_flash; }
static unsigned read_command(void) { return is_quad() ? read_quad : read_single; }

static void put(port_t port, unsigned value) {
  port_out(port, value);
  port_sync(port);
}

// While only line 0 is in use, lines 2 and 3 mean "write protect" and "hold", and must stay high.
static void send(unsigned value, unsigned bits) {
  while (bits-- > 0) {
    put(clock, 0);
    put(to_flash, 0xc | (value >> bits & 1));
    put(clock, 1);
  }
}

static void begin(unsigned command) {
  put(select, 0);
  send(command, 8);
}

static void end(void) {
  put(clock, 0);
  put(select, 1);
}

static void receive(unsigned char* bytes, unsigned size, unsigned lines) {
  port_in(from_flash);  // lets go of the lines before the flash drives them
  while (size-- > 0) {
    unsigned byte = 0;
    for (unsigned bits = 0; bits < 8; bits += lines) {
      put(clock, 0);
      put(clock, 1);
      const unsigned levels = port_in(from_flash);
      byte = byte << lines | (lines == 1 && is_quad() ? levels >> 1 & 1 : levels);
    }
    *bytes++ = byte;
  }
  end();
}

// The single commands. XMOS's RTOS driver declares these four for itself, and so chooses their names.

void fl_int_sendSingleByteCommand(unsigned char command) {
  begin(command);
  end();
}

void fl_int_write(unsigned char command, unsigned address, const unsigned char bytes[], unsigned size) {
  begin(command);
  send(address, 24);
  for (unsigned i = 0; i < size; ++i) send(bytes[i], 8);
  end();
}

void fl_int_eraseSector(unsigned char command, unsigned address) { fl_int_write(command, address, 0, 0); }

// All the commands that read give the same bytes, so this uses its own.
void fl_int_read(unsigned char command, unsigned address, unsigned char bytes[], unsigned size) {
  (void)command;
  __fl_read(address, size, bytes);
}

int fl_getBusyStatus(void) {
  unsigned char status;
  begin(read_status);
  receive(&status, 1, 1);
  return status & 1;
}

static int wait_until_done(void) {
  do delay_microseconds(100);
  while (fl_getBusyStatus());
  return 0;
}

static int connect(port_t select_port, port_t clock_port, port_t to, port_t from) {
  port_enable(select = select_port);
  port_enable(clock = clock_port);
  port_enable(to_flash = to);
  port_enable(from_flash = from);
  end();

  unsigned char answer[3];  // the maker, the family, and the size as a power of two
  begin(identify);
  receive(answer, sizeof answer, 1);
  identity = answer[0] << 16 | answer[1] << 8 | answer[2];
  flash_bytes = answer[2] >= 16 && answer[2] <= 24 ? 1u << answer[2] : 0;
  return flash_bytes == 0;
}

int __fl_connect_quad(fl_QSPIPorts* p) { return connect(p->qspiCS, p->qspiSCLK, p->qspiSIO, p->qspiSIO); }
int __fl_connect_single(fl_SPIPorts* p) { return connect(p->spiSS, p->spiCLK, p->spiMOSI, p->spiMISO); }

int fl_disconnect(void) {
  flash_bytes = 0;
  return 0;
}

int fl_copySpec(fl_DeviceSpec* chip) {
  *chip = (fl_DeviceSpec)FL_QUADDEVICE_DEFAULT;
  chip->numPages = fl_getNumPages();
  chip->idValue = identity;
  chip->readCommand = read_command();
  return flash_bytes == 0;
}

int fl_quadEnable(void) { return flash_bytes == 0 || !is_quad(); }
unsigned fl_getJedecId(void) { return identity; }
unsigned fl_getFlashSize(void) { return flash_bytes; }
int fl_setProtection(int protect) { return protect != 0; }

int __fl_read(unsigned address, unsigned size, void* bytes) {
  if (address >= flash_bytes || size > flash_bytes - address) return 1;
  begin(read_command());
  send(address << 8, 32);  // the last eight edges are idle
  receive(bytes, size, is_quad() ? 4 : 1);
  return 0;
}

int fl_readPage(unsigned address, unsigned char page[]) { return __fl_read(address, page_bytes, page); }

int fl_writePage(unsigned address, const unsigned char page[]) {
  if (address >= flash_bytes || address % page_bytes != 0) return 1;
  fl_int_sendSingleByteCommand(enable_writing);
  fl_int_write(program_page, address, page, page_bytes);
  return wait_until_done();
}

int fl_eraseSector(unsigned sector) {
  if (sector >= fl_getNumSectors()) return 1;
  fl_int_sendSingleByteCommand(enable_writing);
  fl_int_eraseSector(erase_sector, fl_getSectorAddress(sector));
  return wait_until_done();
}

int fl_eraseAll(void) {
  if (flash_bytes == 0) return 1;
  fl_int_sendSingleByteCommand(enable_writing);
  fl_int_sendSingleByteCommand(erase_chip);
  return wait_until_done();
}
