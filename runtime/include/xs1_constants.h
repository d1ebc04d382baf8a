// The numbers that XS1 instructions take and give, under the names that XMOS's tools use. Plain numbers only,
// so that C, XC and assembly can all read this file. Programs include it through <xs1.h>.
#ifndef _XS1_CONSTANTS_H_
#define _XS1_CONSTANTS_H_

// A port's id holds its width in bits 16 to 23 and its number in bits 8 to 15.
#define XS1_PORT_1A 0x10200
#define XS1_PORT_1B 0x10000
#define XS1_PORT_1C 0x10100
#define XS1_PORT_1D 0x10300
#define XS1_PORT_1E 0x10600
#define XS1_PORT_1F 0x10400
#define XS1_PORT_1G 0x10500
#define XS1_PORT_1H 0x10700
#define XS1_PORT_1I 0x10a00
#define XS1_PORT_1J 0x10800
#define XS1_PORT_1K 0x10900
#define XS1_PORT_1L 0x10b00
#define XS1_PORT_1M 0x10c00
#define XS1_PORT_1N 0x10d00
#define XS1_PORT_1O 0x10e00
#define XS1_PORT_1P 0x10f00
#define XS1_PORT_4A 0x40000
#define XS1_PORT_4B 0x40100
#define XS1_PORT_4C 0x40200
#define XS1_PORT_4D 0x40300
#define XS1_PORT_4E 0x40400
#define XS1_PORT_4F 0x40500
#define XS1_PORT_8A 0x80000
#define XS1_PORT_8B 0x80100
#define XS1_PORT_8C 0x80200
#define XS1_PORT_8D 0x80300
#define XS1_PORT_16A 0x100000
#define XS1_PORT_16B 0x100100
#define XS1_PORT_16C 0x100200
#define XS1_PORT_16D 0x100300
#define XS1_PORT_32A 0x200000
#define XS1_PORT_32B 0x200100

// Clock block 0 runs from the reference clock, and clocks every port until it is given another.
#define XS1_CLKBLK_REF 0x6
#define XS1_CLKBLK_1 0x106
#define XS1_CLKBLK_2 0x206
#define XS1_CLKBLK_3 0x306
#define XS1_CLKBLK_4 0x406
#define XS1_CLKBLK_5 0x506
#define XS1_CLK_REF 0x1
#define XS1_CLK_XCORE 0x101

// The operand of getr, and the low byte of a resource id.
#define XS1_RES_TYPE_PORT 0
#define XS1_RES_TYPE_TIMER 1
#define XS1_RES_TYPE_CHANEND 2
#define XS1_RES_TYPE_SYNC 3
#define XS1_RES_TYPE_THREAD 4
#define XS1_RES_TYPE_LOCK 5
#define XS1_RES_TYPE_CLKBLK 6
#define XS1_RES_TYPE_SWMEM 8
#define XS1_RES_TYPE_PS 11
#define XS1_RES_TYPE_CONFIG 12

#if defined(__XS3A__)
#define XS1_RAM_BASE 0x80000
#define XS1_RAM_SIZE 0x80000
#define XS1_EXTMEM_BASE 0x10000000
#define XS1_EXTMEM_SIZE 0x10000000
#define XS1_SWMEM_BASE 0x40000000
#define XS1_SWMEM_SIZE 0x40000000
#elif defined(__XS2A__)
#define XS1_RAM_BASE 0x40000
#define XS1_RAM_SIZE 0x40000
#else
#define XS1_RAM_BASE 0x10000
#define XS1_RAM_SIZE 0x10000
#endif

// How many of each a tile has.
#define XS1_NUM_THREADS 8
#define XS1_NUM_SYNCS 7
#define XS1_NUM_LOCKS 4
#define XS1_NUM_TIMERS 10
#define XS1_NUM_CHANENDS 32
#define XS1_NUM_CLKBLKS 6

// Operands of setc.
#define XS1_SETC_INUSE_OFF 0x0
#define XS1_SETC_INUSE_ON 0x8
#define XS1_SETC_COND_NONE 0x1
#define XS1_SETC_COND_FULL 0x1
#define XS1_SETC_COND_AFTER 0x9
#define XS1_SETC_COND_EQ 0x11
#define XS1_SETC_COND_NEQ 0x19
#define XS1_SETC_IE_MODE_EVENT 0x2
#define XS1_SETC_IE_MODE_INTERRUPT 0xa
#define XS1_SETC_DRIVE_DRIVE 0x3
#define XS1_SETC_DRIVE_PULL_DOWN 0xb
#define XS1_SETC_DRIVE_PULL_UP 0x13
#define XS1_SETC_RUN_STOPR 0x7
#define XS1_SETC_RUN_STARTR 0xf
#define XS1_SETC_RUN_CLRBUF 0x17
#define XS1_SETC_MS_MASTER 0x1007
#define XS1_SETC_MS_SLAVE 0x100f
#define XS1_SETC_BUF_NOBUFFERS 0x2007
#define XS1_SETC_BUF_BUFFERS 0x200f
#define XS1_SETC_RDY_NOREADY 0x3007
#define XS1_SETC_RDY_STROBED 0x300f
#define XS1_SETC_RDY_HANDSHAKE 0x3017
#define XS1_SETC_SDELAY_NOSDELAY 0x4007
#define XS1_SETC_SDELAY_SDELAY 0x400f
#define XS1_SETC_PORT_DATAPORT 0x5007
#define XS1_SETC_PORT_CLOCKPORT 0x500f
#define XS1_SETC_PORT_READYPORT 0x5017
#define XS1_SETC_INV_NOINVERT 0x6007
#define XS1_SETC_INV_INVERT 0x600f

// The fields of those operands: a mode, a long mode if the mode is LONG, and a value.
#define XS1_SETC_MODE_INUSE 0
#define XS1_SETC_MODE_COND 1
#define XS1_SETC_MODE_IE_MODE 2
#define XS1_SETC_MODE_DRIVE 3
#define XS1_SETC_MODE_SETPADCTRL 6
#define XS1_SETC_MODE_LONG 7
#define XS1_SETC_LMODE_RUN 0
#define XS1_SETC_LMODE_MS 1
#define XS1_SETC_LMODE_BUF 2
#define XS1_SETC_LMODE_RDY 3
#define XS1_SETC_LMODE_SDELAY 4
#define XS1_SETC_LMODE_PORT 5
#define XS1_SETC_LMODE_INV 6
#define XS1_SETC_LMODE_PIN_DELAY 7
#define XS1_SETC_LMODE_FALL_DELAY 8
#define XS1_SETC_LMODE_RISE_DELAY 9

// Control tokens.
#define XS1_CT_START_TRANSACTION 0x0
#define XS1_CT_END 0x1
#define XS1_CT_PAUSE 0x2
#define XS1_CT_ACK 0x3
#define XS1_CT_NACK 0x4
#define XS1_CT_WRITEC 0xc0
#define XS1_CT_READC 0xc1
#define XS1_CT_PSCTRL 0xc2
#define XS1_CT_SSCTRL 0xc3

// Values of et.
#define XS1_ET_NONE 0
#define XS1_ET_LINK_ERROR 1
#define XS1_ET_ILLEGAL_PC 2
#define XS1_ET_ILLEGAL_INSTRUCTION 3
#define XS1_ET_ILLEGAL_RESOURCE 4
#define XS1_ET_LOAD_STORE 5
#define XS1_ET_ILLEGAL_PS 6
#define XS1_ET_ARITHMETIC 7
#define XS1_ET_ECALL 8
#define XS1_ET_RESOURCE_DEP 9
#define XS1_ET_KCALL 15

// Exceptions enter at kep, and kernel calls this many bytes after it.
#define XS1_KEP_ALIGNMENT 128
#define XS1_KCALL_ALIGNMENT 64

// Registers of get ps[] and set ps[].
#define XS1_PS_RAM_BASE 0xb
#define XS1_PS_VECTOR_BASE 0x10b
#define XS1_PS_XCORE_CTRL0 0x20b
#define XS1_PS_BOOT_CONFIG 0x30b
#define XS1_PS_BOOT_STATUS 0x40b

// Registers of a switch.
#define XS1_SSWITCH_DEVICE_ID0_NUM 0x0
#define XS1_SSWITCH_DEVICE_ID1_NUM 0x1
#define XS1_SSWITCH_NODE_CONFIG_NUM 0x4
#define XS1_SSWITCH_NODE_ID_NUM 0x5
#define XS1_SSWITCH_PLL_CTL_NUM 0x6
#define XS1_SSWITCH_CLK_DIVIDER_NUM 0x7
#define XS1_SSWITCH_REF_CLK_DIVIDER_NUM 0x8
#define XS1_SSWITCH_DIMENSION_DIRECTION0_NUM 0xc
#define XS1_SSWITCH_DIMENSION_DIRECTION1_NUM 0xd
#define XS1_SSWITCH_SS_APP_CLK_DIVIDER_NUM 0xe
#define XS1_SSWITCH_SS_APP_PLL_CTL_NUM 0xf
#define XS1_SSWITCH_SS_APP_PLL_FRAC_N_DIVIDER_NUM 0x12
#define XS1_SSWITCH_SLINK_0_NUM 0x20
#define XS1_SSWITCH_XLINK_0_NUM 0x80

// Timers count the reference clock.
#define XS1_TIMER_HZ 100000000
#define XS1_TIMER_KHZ 100000
#define XS1_TIMER_MHZ 100

#endif
