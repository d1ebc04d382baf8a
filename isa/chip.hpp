// One tile of a chip, as data. The simulator builds its machine from this, and the mapper checks a program
// against it. Everything in which the generations differ is a named field here, so other code asks
// `chip.dual_issue` and never "is this XS2?". A new generation is one more case in `chip_of` and one more
// entry in `generations`.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "isa/types.hpp"

namespace isa {

// All are in core cycles. docs/timing.md gives the evidence for each.
struct Latencies {
  // From its cause to the next issue of a paused thread.
  unsigned timer = 3;           // the tick
  unsigned channel_input = 4;   // a token arrives
  unsigned channel_output = 4;  // room for a token is freed
  unsigned port = 4;            // the port becomes ready
  unsigned lock = 4;            // the last holder releases it
  unsigned synchroniser = 2;    // the last thread arrives
  unsigned division = 20;       // the divider starts

  // To a thread's first slot, in which it fetches.
  unsigned reset = 1;
  unsigned thread_start = 2;  // from `msync` or `start`; the master of an `msync` waits as long

  // From a token's output to its arrival at a channel end of the same tile, by how their numbers compare.
  unsigned to_lower_end = 3;
  unsigned to_higher_end = 5;

  // A token's way from an output to the switch, and from the switch to a channel end.
  unsigned to_switch = 4;
  unsigned from_switch = 4;

  bool operator==(const Latencies&) const = default;
};

// Where XMOS's C library expects to find these in the ROM.
struct RomLibrary {
  Address memset, memcpy;

  bool operator==(const RomLibrary&) const = default;
};

struct AddressRange {
  Address base;
  Word size;

  constexpr bool contains(Address address, Word length = 1) const {
    return std::uint64_t{address - base} + length <= size;
  }
};

// The addresses that go through the cache, on a chip that has one; see sim/core/cache.hpp.
inline constexpr AddressRange lpddr_range{Address{0x10000000}, Word{256} << 20};
inline constexpr AddressRange software_memory_range{Address{0x40000000}, Word{1} << 30};

// The defaults describe an XS1-L tile.
struct Chip {
  Generation generation = Generation::xs1;

  Address ram_base{0x10000};
  Word ram_size = 0x10000;

  // A program can use the boot ROM in one of two ways; see sim/core/rom.hpp.
  Word first_rom_word = 0;
  std::optional<RomLibrary> rom_library = {};  // with one, there is no first word to read

  bool cache = false;
  Word lpddr_size = 0;  // in bytes: what the board has fitted

  unsigned core_mhz = 400;
  unsigned reference_mhz = 100;

  unsigned pipeline_depth = 4;  // a thread issues at most once in this many cycles
  unsigned buffer_words = 2;    // of each thread's instruction buffer
  unsigned fetch_bits = 2;      // those words have 2 to this power bytes

  // Whether an instruction that turns out not to need the memory stage leaves it free for a fetch.
  bool untaken_branch_fetches = true;
  bool untaken_dual_issue_branch_fetches = false;
  bool empty_entry_fetches = true;    // `entsp 0`
  bool empty_return_fetches = false;  // `retsp 0`
  bool event_fetches_vector = false;  // in the slot that takes the event, and not in one of its own

  bool float_unit = false;
  bool vector_unit = false;
  bool dual_issue = false;          // see isa/xcore/bundle.hpp
  bool thread_priority = false;     // a bit of sr gives a thread high priority
  bool divides_pin_clocks = false;  // a clock block also divides a clock that comes from a pin
  bool reentrant_locks = false;     // a thread that holds a lock can claim it again
  bool pad_control = false;         // `setc` can set how strongly and quickly a port's pins are driven
  unsigned stack_alignment = 4;     // in bytes: what assembly routines expect of sp

  Latencies latency = {};

  unsigned threads = 8;
  unsigned synchronisers = 7;
  unsigned locks = 4;
  unsigned timers = 10;
  unsigned channel_ends = 32;
  unsigned clock_blocks = 6;

  constexpr Address ram_end() const { return ram_base + ram_size; }
  bool operator==(const Chip&) const = default;
};

// A tile of the generation, with the usual clocks and memory.
constexpr Chip chip_of(Generation generation) {
  switch (generation) {
    case Generation::xs1: break;
    case Generation::xs2_version1:
    case Generation::xs2:
      return {.generation = generation,
              .ram_base = Address{0x40000},
              .ram_size = 0x40000,
              .rom_library = RomLibrary{Address{0xfff01770}, Address{0xfff01830}},
              .core_mhz = 500,
              .pipeline_depth = 5,
              .fetch_bits = 4,
              .untaken_branch_fetches = false,
              .empty_return_fetches = true,
              .dual_issue = true,
              .thread_priority = true,
              .divides_pin_clocks = true,
              .reentrant_locks = true,
              .stack_alignment = 8,
              .latency = {.timer = 4,
                          .channel_input = 5,
                          .channel_output = 6,
                          .to_lower_end = 1,
                          .to_higher_end = 1,
                          .to_switch = 3,
                          .from_switch = 3}};
    case Generation::xs3: {
      Chip chip = chip_of(Generation::xs2);
      chip.generation = generation;
      chip.ram_base = Address{0x80000};
      chip.ram_size = 0x80000;
      chip.rom_library = RomLibrary{Address{0xfff01930}, Address{0xfff019f0}};
      chip.cache = true;
      chip.lpddr_size = Word{128} << 20;
      chip.core_mhz = 600;
      chip.untaken_dual_issue_branch_fetches = true;
      chip.empty_entry_fetches = false;
      chip.event_fetches_vector = true;
      chip.float_unit = true;
      chip.vector_unit = true;
      chip.pad_control = true;
      chip.latency.division = 21;
      chip.latency.reset = 5;
      chip.latency.thread_start = 7;
      return chip;
    }
  }
  return {};
}

// Whether an object that was assembled for one generation can be linked for another. Each generation has all
// the instructions of those before it.
constexpr bool can_link(Generation built_for, Generation target) { return built_for <= target; }

// What users and their programs call a generation.
struct GenerationNames {
  Generation generation;
  std::string_view name;            // in messages
  std::string_view architecture;    // after -march=
  std::string_view default_target;  // the board that -march= alone stands for; empty for the default board
  std::string_view macro;           // predefined by the compiler
};

// From the oldest to the newest.
inline constexpr std::array<GenerationNames, 3> generations{{
    {Generation::xs1, "XS1", "xs1b", "", "__XS1B__"},
    {Generation::xs2, "XS2", "xs2a", "XCORE-200-EXPLORER", "__XS2A__"},
    {Generation::xs3, "XS3", "xs3a", "XCORE-AI-EXPLORER", "__XS3A__"},
}};

inline constexpr Generation newest_generation = generations.back().generation;

// An old encoding has the names of the generation that it was meant for.
constexpr const GenerationNames& names_of(Generation generation) {
  return *std::find_if(generations.begin(), generations.end(),
                       [&](const GenerationNames& names) { return can_link(generation, names.generation); });
}

// The generation that -march= names. The letter for the revision may be left out or be another, as in xs1a.
constexpr std::optional<Generation> generation_named(std::string_view architecture) {
  for (const GenerationNames& names : generations) {
    if (architecture.size() <= 4 && architecture.starts_with(names.architecture.substr(0, 3)))
      return names.generation;
  }
  return std::nullopt;
}

}  // namespace isa
