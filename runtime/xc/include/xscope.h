// xSCOPE sends samples to a host. `xsim --xscope "-offline FILE"` takes them as these functions are called,
// and writes a waveform. Printing goes to the console in any case, and the host sends nothing back.
//
// A probe is a number below 256. An .xscope file on xcc's command line gives each a name and a macro.
#ifndef _XSCOPE_H_
#define _XSCOPE_H_

#include <xscope_probes.h>

#ifndef __ASSEMBLER__
#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  XSCOPE_STARTSTOP = 1,
  XSCOPE_CONTINUOUS,
  XSCOPE_DISCRETE,
  XSCOPE_STATEMACHINE,
  XSCOPE_HISTOGRAM
} xscope_EventType;
typedef enum { XSCOPE_NONE, XSCOPE_UINT, XSCOPE_INT, XSCOPE_FLOAT } xscope_UserDataType;
typedef enum { XSCOPE_IO_NONE, XSCOPE_IO_BASIC, XSCOPE_IO_TIMED } xscope_IORedirectionMode;

// Names the probes without a file. Each takes four arguments: its event type, name, data type and units.
void xscope_register(int probes, ...);

// If the program defines this, each tile that uses a probe calls it before `main`.
void xscope_user_init(void);

unsigned xscope_gettime(void);  // in ticks of the reference clock

void xscope_char(unsigned char probe, unsigned char value);
void xscope_short(unsigned char probe, unsigned short value);
void xscope_int(unsigned char probe, unsigned value);
void xscope_longlong(unsigned char probe, unsigned long long value);
void xscope_float(unsigned char probe, float value);
void xscope_double(unsigned char probe, double value);
void xscope_bytes(unsigned char probe, unsigned size, const unsigned char bytes[]);

// The probe becomes 1 and 0.
void xscope_start(unsigned char probe);
void xscope_stop(unsigned char probe);

#define xscope_probe xscope_start
#define xscope_probe_cpu xscope_start
#define xscope_probe_data xscope_int
#define xscope_probe_data_pred xscope_int
#define xscope_probe_cpu_data xscope_int
#define xscope_start_int xscope_int
#define xscope_stop_int xscope_int
#define xscope_core_char xscope_char
#define xscope_core_short xscope_short
#define xscope_core_int xscope_int
#define xscope_core_longlong xscope_longlong
#define xscope_core_float xscope_float
#define xscope_core_double xscope_double
#define xscope_core_bytes xscope_bytes

// These set up the link to the host, which is not needed here.
#define xscope_config_io(mode) ((void)(mode))
#define xscope_config_uart(port) ((void)0)
#define xscope_enable() ((void)0)
#define xscope_disable() ((void)0)
#define xscope_ping() ((void)0)
#define xscope_mode_lossless() ((void)0)
#define xscope_mode_lossy() ((void)0)

// The second waits for ever, and as a case of a select is never ready.
#ifdef __XC__
void xscope_connect_data_from_host(chanend from_host);
#pragma select handler
void xscope_data_from_host(chanend from_host, char bytes[256], int& size);
#else
void xscope_connect_data_from_host(unsigned from_host);
void xscope_data_from_host(unsigned from_host, char bytes[256], int* size);
#endif

#ifdef __cplusplus
}
#endif
#endif

#endif
