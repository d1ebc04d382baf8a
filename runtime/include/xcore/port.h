// Ports. A port drives its pins on the falling edge of its clock and samples them on the rising one. It is an
// output after `port_out` and an input after `port_in`. A buffered port holds a word while it shifts another,
// lowest bits first, so the thread need only keep up with whole words.
//
// A trigger, which is a time or a condition on the pins, holds up the next transfer, or a case of a select.
#pragma once

#include <xcore/clock.h>

typedef resource_t port_t;
typedef uint16_t port_timestamp_t;  // a count of the port's clock
typedef enum { PORT_UNBUFFERED, PORT_BUFFERED } port_type_t;

#define _XCORE_PORT_SETTING(name, mode) \
  _XCORE_INLINE void name(port_t port) { _XCORE_SETC(port, XS1_SETC_##mode); }

#define _XCORE_PORT_READER(Result, name, instruction)                 \
  _XCORE_INLINE Result name(port_t port) {                            \
    unsigned result;                                                  \
    _XCORE_ASM(instruction " %0, res[%1]", "=r"(result) : "r"(port)); \
    return (Result)result;                                            \
  }

// Setting up. A port that is switched on, even again, is an unbuffered input on the reference clock.

_XCORE_PORT_SETTING(port_enable, INUSE_ON)
_XCORE_PORT_SETTING(port_reset, INUSE_ON)
_XCORE_PORT_SETTING(port_disable, INUSE_OFF)
_XCORE_PORT_SETTING(port_set_buffered, BUF_BUFFERS)
_XCORE_PORT_SETTING(port_set_unbuffered, BUF_NOBUFFERS)
_XCORE_PORT_SETTING(port_set_sample_rising_edge, SDELAY_NOSDELAY)
_XCORE_PORT_SETTING(port_set_sample_falling_edge, SDELAY_SDELAY)
_XCORE_PORT_SETTING(port_set_inout_data, PORT_DATAPORT)

// For ports of one bit.
_XCORE_PORT_SETTING(port_set_out_clock, PORT_CLOCKPORT)
_XCORE_PORT_SETTING(port_set_invert, INV_INVERT)
_XCORE_PORT_SETTING(port_set_no_invert, INV_NOINVERT)

// For buffered ports; <xcore/port_protocol.h> sets up the usual combinations. Only a strobed port can be a
// slave, so set the strobe first, and make the port a master again before changing it.
_XCORE_PORT_SETTING(port_set_master, MS_MASTER)
_XCORE_PORT_SETTING(port_set_slave, MS_SLAVE)
_XCORE_PORT_SETTING(port_set_no_ready, RDY_NOREADY)
_XCORE_PORT_SETTING(port_set_ready_strobed, RDY_STROBED)
_XCORE_PORT_SETTING(port_set_ready_handshake, RDY_HANDSHAKE)

_XCORE_INLINE void port_set_clock(port_t port, resource_t clock) { _xcore_setclk(port, clock); }

// The port's own width, or 4, 8 or 32 if that is more and the port is buffered.
_XCORE_INLINE void port_set_transfer_width(port_t port, size_t bits) {
  _XCORE_ASM("settw res[%0], %1", : "r"(port), "r"(bits));
}

_XCORE_INLINE void port_start_buffered(port_t port, size_t transfer_width) {
  port_enable(port);
  port_set_buffered(port);
  port_set_transfer_width(port, transfer_width);
}

// Makes a one-bit port drive the ready-out signal of `source`.
_XCORE_INLINE void port_set_out_ready(port_t port, port_t source) {
  _xcore_setrdy(port, source);
  _XCORE_SETC(port, XS1_SETC_PORT_READYPORT);
}

// Any XS1_SETC_ value.
_XCORE_INLINE void port_write_control_word(port_t port, uint32_t word) {
  _XCORE_ASM("setc res[%0], %1", : "r"(port), "r"(word));
}

// Triggers.

_XCORE_INLINE void port_set_trigger_time(port_t port, port_timestamp_t time) {
  _XCORE_ASM("setpt res[%0], %1", : "r"(port), "r"((unsigned)time));
}
_XCORE_INLINE void port_clear_trigger_time(port_t port) { _XCORE_ASM("clrpt res[%0]", : "r"(port)); }

// When the last transfer was at the pins.
_XCORE_PORT_READER(port_timestamp_t, port_get_trigger_time, "getts")

// A buffered port drops its condition once it has been met. An unbuffered one keeps it until it is cleared.
_XCORE_INLINE void port_set_trigger_value(port_t port, uint32_t value) { _xcore_setd(port, value); }
_XCORE_INLINE void port_set_trigger_in_equal(port_t port, uint32_t value) {
  port_set_trigger_value(port, value);
  _XCORE_SETC(port, XS1_SETC_COND_EQ);
}
_XCORE_INLINE void port_set_trigger_in_not_equal(port_t port, uint32_t value) {
  port_set_trigger_value(port, value);
  _XCORE_SETC(port, XS1_SETC_COND_NEQ);
}
_XCORE_PORT_SETTING(port_clear_trigger_in, COND_NONE)

// Output.

_XCORE_INLINE void port_out(port_t port, uint32_t data) { _xcore_out(port, data); }

// Returns the data without the bits that went out.
_XCORE_INLINE uint32_t port_out_shift_right(port_t port, uint32_t data) {
  _XCORE_ASM("outshr res[%1], %0", "+r"(data) : "r"(port));
  return data;
}

_XCORE_INLINE void port_out_at_time(port_t port, port_timestamp_t time, uint32_t data) {
  port_set_trigger_time(port, time);
  port_out(port, data);
}

_XCORE_INLINE uint32_t port_out_shift_right_at_time(port_t port, port_timestamp_t time, uint32_t data) {
  port_set_trigger_time(port, time);
  return port_out_shift_right(port, data);
}

// Makes the next transfer of a buffered port one of only so many bits.
_XCORE_INLINE void port_set_shift_count(port_t port, size_t bits) {
  _XCORE_ASM("setpsc res[%0], %1", : "r"(port), "r"(bits));
}

_XCORE_INLINE void port_out_part_word(port_t port, uint32_t data, size_t bits) {
#ifdef __XS1B__
  port_set_shift_count(port, bits);
  port_out(port, data);
#else
  _XCORE_ASM("outpw res[%0], %1, %2", : "r"(port), "r"(data), "r"(bits));
#endif
}

// Waits until all that has been output has been on the pins for a tick.
_XCORE_INLINE void port_sync(port_t port) { _XCORE_ASM("syncr res[%0]", : "r"(port)); }

// Input.

_XCORE_INLINE uint32_t port_in(port_t port) { return _xcore_in(port); }

// The pins as they are now, whatever the port's clock and direction.
_XCORE_PORT_READER(uint32_t, port_peek, "peek")

// Shifts the data down, and puts the input in the bits that come free at the top.
_XCORE_INLINE uint32_t port_in_shift_right(port_t port, uint32_t data) {
  _XCORE_ASM("inshr %0, res[%1]", "+r"(data) : "r"(port));
  return data;
}

_XCORE_INLINE uint32_t port_in_at_time(port_t port, port_timestamp_t time) {
  port_set_trigger_time(port, time);
  return port_in(port);
}

_XCORE_INLINE uint32_t port_in_shift_right_at_time(port_t port, port_timestamp_t time, uint32_t data) {
  port_set_trigger_time(port, time);
  return port_in_shift_right(port, data);
}

#define _XCORE_PORT_WHEN(condition, set_trigger)                                                             \
  _XCORE_INLINE uint32_t port_in_when_##condition(port_t port, port_type_t type, uint32_t value) {           \
    set_trigger(port, value);                                                                                \
    const uint32_t data = port_in(port);                                                                     \
    if (type == PORT_UNBUFFERED) port_clear_trigger_in(port);                                                \
    return data;                                                                                             \
  }                                                                                                          \
  _XCORE_INLINE uint32_t port_in_shift_right_when_##condition(port_t port, port_type_t type, uint32_t value, \
                                                              uint32_t data) {                               \
    set_trigger(port, value);                                                                                \
    data = port_in_shift_right(port, data);                                                                  \
    if (type == PORT_UNBUFFERED) port_clear_trigger_in(port);                                                \
    return data;                                                                                             \
  }

// port_in_when_pinseq, port_in_when_pinsneq, and the same with port_in_shift_right.
_XCORE_PORT_WHEN(pinseq, port_set_trigger_in_equal)
_XCORE_PORT_WHEN(pinsneq, port_set_trigger_in_not_equal)

_XCORE_PORT_SETTING(port_clear_buffer, RUN_CLRBUF)

// Ends the input of a buffered port. Returns how many bits are still to be read; those of a last, short word
// are at its top.
_XCORE_PORT_READER(size_t, port_endin, "endin")

_XCORE_INLINE size_t port_force_input(port_t port, uint32_t* data) {
  const size_t bits = port_endin(port);
  *data = port_in(port);
  return bits;
}
