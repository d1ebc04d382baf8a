// `--check-races`. For each word of memory the checker keeps every thread's last read and last write. A new
// access *conflicts* with another thread's if one of them is a write and nothing orders them
// (thread_order.hpp). It does not matter how far apart they are in time.
//
// A conflict is a race, unless the read is a poll (polling.hpp) or the program has marked the word as shared.
// A poll orders the threads as a token would, so the data that a flag stands for is safe to read after it.
#pragma once

#include <array>
#include <optional>

#include "sim/checks/polling.hpp"
#include "sim/checks/thread_order.hpp"

namespace sim {

struct Race {
  struct Access {
    unsigned thread = 0;
    Cycle cycle{};
    Address pc{};
    CallPath path{};
    bool is_store = false;
  };
  enum class Kind : std::uint8_t {
    unordered,
    lost_update,
    not_volatile,  // it would be a poll if the variable were
  };

  Kind kind{};
  Address address{};
  Access earlier, later;
};

class RaceChecker {
 public:
  RaceChecker(const TileView& tile, const CallHistory& history);

  // For a slot whose instruction has completed. Afterwards there may be a `race`.
  void check(const Slot& slot);
  // Does what `check` does for a slot, for a private instruction of a thread that is not leaving a barrier.
  void check(const Race::Access& made, const Slot::Access& what);
  void host_access(unsigned thread, Cycle cycle, const Slot::Access& access);

  // Threads may use these bytes without any order between them.
  void mark_shared(Address address, Word bytes);

  ThreadOrder& order() { return order_; }
  const std::optional<Race>& race() const { return race_; }

 private:
  // Threads may own different bytes of one word. So there are five *lanes*: one for accesses to the whole
  // word, and one for each byte. A set of records has bit 8 * lane + thread for each.
  static constexpr unsigned lanes = 5;
  using RecordSet = std::uint64_t;
  static constexpr RecordSet every_lane = 0x01'01'01'01'01, whole_word_lane = 0xff;
  static_assert(max_threads <= 8, "a lane has a byte for its set of threads");

  struct Record {
    Cycle cycle;
    Address pc;
    CallPath path;
  };
  struct WordState {
    RecordSet reads, writes;  // that a later access may conflict with
    Word value;               // as last stored
    bool is_marked;
    bool is_flag;  // it has been polled
  };

  void access(Race::Access access, Address address, Word bytes);
  void access_lane(const Race::Access& access, Address address, unsigned lane);
  void find_conflicts(const Race::Access& access, Address address, RecordSet others, bool of_writes);
  void judge(const Race::Access& earlier, const Race::Access& later, Address address);
  bool is_stream_state(const Race::Access& earlier, const Race::Access& later, Address address,
                       const Polling::Use& use) const;
  bool may_both_write(const Race::Access& earlier, const Race::Access& later, Address address);
  bool replaces_unseen(const Race::Access& earlier, const Race::Access& later, Address address);
  const Polling::Use& use_of(const Race::Access& load, Address address);
  std::optional<Race::Access> last_access(unsigned thread, Address address, bool is_store);
  bool updates(unsigned thread, Address address);

  Record& record(unsigned index, bool is_store, Address address) {
    return (*records_[2 * index + is_store])[address];
  }

  const TileView& tile_;
  const Memory& memory_;
  const CallHistory& history_;
  ThreadOrder order_;
  Polling polling_;
  ShadowMemory<WordState> words_;
  std::array<std::optional<ShadowMemory<Record>>, std::size_t{2} * 8 * lanes> records_;
  std::optional<Race> race_;
};

inline void RaceChecker::check(const Race::Access& made, const Slot::Access& what) {
  if (what.mask != ~Word{0}) {
    for_each_bit(what.mask, [&](unsigned byte) { access(made, what.address + byte, 1); });
  } else if (what.size == 1) {
    access_lane(made, what.address, 1 + raw(what.address) % 4);
  } else if (what.size == 4 || what.size == 8) {
    access_lane(made, what.address, 0);
    if (what.size == 8) access_lane(made, what.address + 4, 0);
  } else {
    access(made, what.address, what.size);
  }
}

inline void RaceChecker::access_lane(const Race::Access& access, Address address, unsigned lane) {
  WordState& word = words_[address];
  const RecordSet covered = lane == 0 ? 0xff * every_lane : RecordSet{0xff} << 8 * lane;
  const RecordSet others = (covered | whole_word_lane) & ~(every_lane << access.thread);
  const unsigned index = 8 * lane + access.thread;
  // A copy for the rare case lets the host keep the original in registers.
  const auto copy = [&] {
    return Race::Access{access.thread, access.cycle, access.pc, access.path, access.is_store};
  };
  if ((word.writes & others) != 0) find_conflicts(copy(), address, word.writes & others, true);
  if (access.is_store) {
    if ((word.reads & others) != 0) find_conflicts(copy(), address, word.reads & others, false);
    // Whatever is ordered after this store is also after what came before it.
    word.reads &= ~covered;
    word.writes = (word.writes & ~covered) | RecordSet{1} << index;
    memory_.load(Address{raw(address) & ~Word{3}}, word.value);
  } else {
    word.reads |= RecordSet{1} << index;
  }
  record(index, access.is_store, address) = {access.cycle, access.pc, access.path};
}

}  // namespace sim
