// One tile of a chip, as data. The simulator builds its machine from this, and the mapper checks a program
// against it. The defaults describe an XS1-L tile.
#pragma once

#include "isa/types.hpp"

namespace isa {

struct Chip {
  Architecture architecture = Architecture::xs1;

  Address ram_base{0x10000};
  Word ram_size = 0x10000;
  Word first_rom_word = 0;  // XS1: see sim/core/rom.hpp

  unsigned core_mhz = 400;
  unsigned reference_mhz = 100;

  unsigned pipeline_depth = 4;  // a thread issues at most once in this many cycles
  unsigned buffer_words = 2;    // of each thread's instruction buffer
  unsigned fetch_bits = 2;      // those words have 2 to this power bytes

  unsigned threads = 8;
  unsigned synchronisers = 7;
  unsigned locks = 4;
  unsigned timers = 10;
  unsigned channel_ends = 32;
  unsigned clock_blocks = 6;

  Address ram_end() const { return ram_base + ram_size; }
  bool operator==(const Chip&) const = default;
};

}  // namespace isa
