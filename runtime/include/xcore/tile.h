// Programs for several tiles. Each tile has its own memory, with its own copy of every variable that its code
// uses, so tiles share nothing but channels.
//
//   TILE_CHANNEL(to_worker, 0, from_main, 1);
//
//   static void worker(void) { chan_out_word(from_main, 2 * chan_in_word(from_main)); }
//   ON_TILE(1, worker);
//
//   int main(void) {
//     chan_out_word(to_worker, 21);
//     return chan_in_word(to_worker) != 42;
//   }
#pragma once

#include <xcore/chanend.h>

// Makes a function with no arguments the whole program of a tile. Tile 0 runs `main`, unless it is given
// another. The run ends when the programs of all tiles have returned, or one calls `exit`.
#define ON_TILE(tile, function) _ON_TILE(tile, function)
#define _ON_TILE(tile, function)    \
  int __main_of_tile_##tile(void);  \
  int __main_of_tile_##tile(void) { \
    function();                     \
    return 0;                       \
  }                                 \
  __asm__(".on_tile __main_of_tile_" #tile ", " #tile)

// Declares two channel ends, each for use on its own tile, which are joined before any tile's program starts.
// Other files declare one as `extern const chanend_t name`.
#define TILE_CHANNEL(a, tile_of_a, b, tile_of_b) _TILE_CHANNEL(a, tile_of_a, b, tile_of_b)
#define _TILE_CHANNEL(a, tile_of_a, b, tile_of_b) \
  extern const chanend_t a, b;                    \
  __asm__(".tile_channel " #a ", " #tile_of_a ", " #b ", " #tile_of_b)
