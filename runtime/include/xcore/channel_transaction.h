// Transactions, as XC's `master` and `slave` make them: any sequence of items in either direction, with one
// END token at each change of direction in place of a handshake for every item.
#pragma once

#include <xcore/channel.h>

typedef struct {
  chanend_t c;
  unsigned last_out;
} transacting_chanend_t;

_XCORE_INLINE transacting_chanend_t chan_init_transaction_master(chanend_t end) {
  const transacting_chanend_t transaction = {end, 0};
  chanend_out_end_token(end);
  return transaction;
}

_XCORE_INLINE transacting_chanend_t chan_init_transaction_slave(chanend_t end) {
  const transacting_chanend_t transaction = {end, 1};
  chanend_check_end_token(end);
  return transaction;
}

// Gives the channel end back for ordinary use.
_XCORE_INLINE chanend_t chan_complete_transaction(transacting_chanend_t transaction) {
  if (transaction.last_out) {
    _chan_call(transaction.c);
  } else {
    _chan_answer(transaction.c);
  }
  return transaction.c;
}

_XCORE_INLINE chanend_t _t_chan_for_output(transacting_chanend_t* transaction) {
  if (!transaction->last_out) chanend_check_end_token(transaction->c);
  transaction->last_out = 1;
  return transaction->c;
}

_XCORE_INLINE chanend_t _t_chan_for_input(transacting_chanend_t* transaction) {
  if (transaction->last_out) chanend_out_end_token(transaction->c);
  transaction->last_out = 0;
  return transaction->c;
}

#define _T_CHAN_OPERATIONS(unit, Type)                                                                       \
  _XCORE_INLINE void t_chan_out_##unit(transacting_chanend_t* transaction, Type value) {                     \
    s_chan_out_##unit(_t_chan_for_output(transaction), value);                                               \
  }                                                                                                          \
  _XCORE_INLINE Type t_chan_in_##unit(transacting_chanend_t* transaction) {                                  \
    return s_chan_in_##unit(_t_chan_for_input(transaction));                                                 \
  }                                                                                                          \
  _XCORE_INLINE void t_chan_out_buf_##unit(transacting_chanend_t* transaction, const Type values[],          \
                                           size_t count) {                                                   \
    s_chan_out_buf_##unit(_t_chan_for_output(transaction), values, count);                                   \
  }                                                                                                          \
  _XCORE_INLINE void t_chan_in_buf_##unit(transacting_chanend_t* transaction, Type values[], size_t count) { \
    s_chan_in_buf_##unit(_t_chan_for_input(transaction), values, count);                                     \
  }

// t_chan_out_word, t_chan_in_word, t_chan_out_buf_word and t_chan_in_buf_word; and the same for bytes.
_T_CHAN_OPERATIONS(word, uint32_t)
_T_CHAN_OPERATIONS(byte, uint8_t)
