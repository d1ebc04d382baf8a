// Channel ends, an instruction at a time. <xcore/channel.h> and its relatives build the protocols on these.
// Output pauses while the buffers are full, and input until there is enough to read. Reading data where the
// next token is a control token, or the reverse, is an exception.
#pragma once

#include <xcore/resource.h>

typedef resource_t chanend_t;

_XCORE_INLINE chanend_t chanend_alloc(void) { return _XCORE_GETR(XS1_RES_TYPE_CHANEND); }

// The last token sent must have been END, and everything received must have been read.
_XCORE_INLINE void chanend_free(chanend_t end) { _xcore_freer(end); }

_XCORE_INLINE void chanend_set_dest(chanend_t end, chanend_t destination) { _xcore_setd(end, destination); }
_XCORE_INLINE chanend_t chanend_get_dest(chanend_t end) { return _xcore_getd(end); }

_XCORE_INLINE void chanend_out_word(chanend_t end, uint32_t word) { _xcore_out(end, word); }
_XCORE_INLINE uint32_t chanend_in_word(chanend_t end) { return _xcore_in(end); }

_XCORE_INLINE void chanend_out_byte(chanend_t end, unsigned char byte) {
  _XCORE_ASM("outt res[%0], %1", : "r"(end), "r"((unsigned)byte));
}

_XCORE_INLINE void chanend_out_control_token(chanend_t end, unsigned char token) {
  _XCORE_ASM("outct res[%0], %1", : "r"(end), "r"((unsigned)token));
}

_XCORE_INLINE void chanend_out_end_token(chanend_t end) {
  _XCORE_ASM("outct res[%0], %1", : "r"(end), "n"(XS1_CT_END));
}

// These two read a control token, and raise an exception if it is not the one expected.
_XCORE_INLINE void chanend_check_control_token(chanend_t end, unsigned char token) {
  _XCORE_ASM("chkct res[%0], %1", : "r"(end), "r"((unsigned)token));
}

_XCORE_INLINE void chanend_check_end_token(chanend_t end) {
  _XCORE_ASM("chkct res[%0], %1", : "r"(end), "n"(XS1_CT_END));
}

#define _XCORE_CHANEND_READER(Result, name, instruction)             \
  _XCORE_INLINE Result name(chanend_t end) {                         \
    unsigned result;                                                 \
    _XCORE_ASM(instruction " %0, res[%1]", "=r"(result) : "r"(end)); \
    return (Result)result;                                           \
  }

_XCORE_CHANEND_READER(unsigned char, chanend_in_byte, "int")
_XCORE_CHANEND_READER(unsigned char, chanend_in_control_token, "inct")

// Whether the next token is a control token.
_XCORE_CHANEND_READER(int, chanend_test_control_token_next_byte, "testct")

// The place, from 1, of the first control token among the next four; or 0 if they are a word of data.
_XCORE_CHANEND_READER(int, chanend_test_control_token_next_word, "testwct")

// Whether the destination is on this tile.
_XCORE_CHANEND_READER(int, chanend_test_dest_local, "testlcl")
