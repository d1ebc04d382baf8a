// xSCOPE sends samples to a host through a debug adapter, which a simulated board does not have. Programs
// that use it build and run, and their probes do nothing; printing goes to the console in any case.
//
// A probe's name may come from a config.xscope file, which is not read, so the macros never evaluate it.
#ifndef _XSCOPE_H_
#define _XSCOPE_H_

typedef enum {
  XSCOPE_STARTSTOP = 1,
  XSCOPE_CONTINUOUS,
  XSCOPE_DISCRETE,
  XSCOPE_STATEMACHINE,
  XSCOPE_HISTOGRAM
} xscope_EventType;
typedef enum { XSCOPE_NONE, XSCOPE_UINT, XSCOPE_INT, XSCOPE_FLOAT } xscope_UserDataType;
typedef enum { XSCOPE_IO_NONE, XSCOPE_IO_BASIC, XSCOPE_IO_TIMED } xscope_IORedirectionMode;

#define xscope_register(...) ((void)0)
#define xscope_config_io(mode) ((void)(mode))
#define xscope_config_uart(port) ((void)0)
#define xscope_enable() ((void)0)
#define xscope_disable() ((void)0)
#define xscope_ping() ((void)0)
#define xscope_mode_lossless() ((void)0)
#define xscope_mode_lossy() ((void)0)

#define xscope_probe(probe) ((void)0)
#define xscope_start(probe) ((void)0)
#define xscope_stop(probe) ((void)0)
#define xscope_probe_data(probe, value) ((void)(value))
#define xscope_bytes(probe, size, bytes) ((void)(size), (void)(bytes))

#define xscope_probe_cpu xscope_probe
#define xscope_probe_data_pred xscope_probe_data
#define xscope_probe_cpu_data xscope_probe_data
#define xscope_char xscope_probe_data
#define xscope_short xscope_probe_data
#define xscope_int xscope_probe_data
#define xscope_longlong xscope_probe_data
#define xscope_float xscope_probe_data
#define xscope_double xscope_probe_data
#define xscope_start_int xscope_probe_data
#define xscope_stop_int xscope_probe_data
#define xscope_core_char xscope_probe_data
#define xscope_core_short xscope_probe_data
#define xscope_core_int xscope_probe_data
#define xscope_core_longlong xscope_probe_data
#define xscope_core_float xscope_probe_data
#define xscope_core_double xscope_probe_data
#define xscope_core_bytes xscope_bytes

#endif
