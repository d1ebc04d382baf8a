// Every tile of a ring takes a word from one neighbour, works on it and passes it to the other, all at once.
// ring.sh writes the board, and the file that includes this one and places it on each tile.
#include <stdlib.h>
#include <xcore/tile.h>

static unsigned scramble(unsigned word) {
  for (int i = 0; i < 100; ++i) word = (word ^ word >> 7) * 0x9e3779b1;
  return word;
}

// Each word goes through the same steps wherever it is, so a tile knows what its neighbour must send.
static void relay(chanend_t from, chanend_t to) {
  unsigned word = 1;
  for (int round = 0; round < WORDS / TILES; ++round) {
    word = scramble(word);
    chanend_out_word(to, word);
    chanend_out_end_token(to);
    if (chanend_in_word(from) != word) _Exit(1);
    chanend_check_end_token(from);
  }
}
