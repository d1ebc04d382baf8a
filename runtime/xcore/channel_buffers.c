// The parts of the channel headers that are loops.
#include <xcore/channel_streaming.h>

void s_chan_out_buf_word(chanend_t end, const uint32_t words[], size_t count) {
  for (size_t i = 0; i < count; ++i) s_chan_out_word(end, words[i]);
}

void s_chan_out_buf_byte(chanend_t end, const uint8_t bytes[], size_t count) {
  for (size_t i = 0; i < count; ++i) s_chan_out_byte(end, bytes[i]);
}

void s_chan_in_buf_word(chanend_t end, uint32_t words[], size_t count) {
  for (size_t i = 0; i < count; ++i) words[i] = s_chan_in_word(end);
}

void s_chan_in_buf_byte(chanend_t end, uint8_t bytes[], size_t count) {
  for (size_t i = 0; i < count; ++i) bytes[i] = s_chan_in_byte(end);
}
