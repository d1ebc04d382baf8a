// Synchronised channels, with the protocol of XC's `<:` and `:>`, so that the other end may be in either
// language. The ends exchange END tokens before and after the data: neither goes on until both have finished,
// and no route is left open. A buffer is one exchange, and must be read as a buffer of the same size.
#pragma once

#include <xcore/channel_streaming.h>

typedef struct {
  chanend_t end_a, end_b;
} channel_t;

// Both ends are zero if two are not free.
_XCORE_INLINE channel_t chan_alloc(void) {
  const streaming_channel_t ends = s_chan_alloc();
  channel_t channel;
  channel.end_a = ends.end_a;
  channel.end_b = ends.end_b;
  return channel;
}

_XCORE_INLINE void chan_free(channel_t channel) {
  chanend_free(channel.end_a);
  chanend_free(channel.end_b);
}

// The two sides of a handshake.
_XCORE_INLINE void _chan_call(chanend_t end) {
  chanend_out_end_token(end);
  chanend_check_end_token(end);
}

_XCORE_INLINE void _chan_answer(chanend_t end) {
  chanend_check_end_token(end);
  chanend_out_end_token(end);
}

#define _CHAN_OPERATIONS(unit, Type)                                                         \
  _XCORE_INLINE void chan_out_##unit(chanend_t end, Type value) {                            \
    _chan_call(end);                                                                         \
    s_chan_out_##unit(end, value);                                                           \
    _chan_call(end);                                                                         \
  }                                                                                          \
  _XCORE_INLINE Type chan_in_##unit(chanend_t end) {                                         \
    Type value;                                                                              \
    _chan_answer(end);                                                                       \
    value = s_chan_in_##unit(end);                                                           \
    _chan_answer(end);                                                                       \
    return value;                                                                            \
  }                                                                                          \
  _XCORE_INLINE void chan_out_buf_##unit(chanend_t end, const Type values[], size_t count) { \
    _chan_call(end);                                                                         \
    s_chan_out_buf_##unit(end, values, count);                                               \
    _chan_call(end);                                                                         \
  }                                                                                          \
  _XCORE_INLINE void chan_in_buf_##unit(chanend_t end, Type values[], size_t count) {        \
    _chan_answer(end);                                                                       \
    s_chan_in_buf_##unit(end, values, count);                                                \
    _chan_answer(end);                                                                       \
  }

// chan_out_word, chan_in_word, chan_out_buf_word and chan_in_buf_word; and the same for bytes.
_CHAN_OPERATIONS(word, uint32_t)
_CHAN_OPERATIONS(byte, uint8_t)
