// What words of RAM held before stores that may have to be taken back.
#pragma once

#include <cstring>
#include <memory>
#include <span>

#include "sim/core/address_map.hpp"

namespace sim {

class UndoLog {
 public:
  // A word with a tag (sim/core/memory.hpp) is never stored to early. All that it can lose is the tag, so its
  // entry needs no `old`. A note (counts/run_counts.hpp) stands for no store, and has a tag that no word has.
  struct Entry {
    static constexpr unsigned tag_shift = 30;
    static constexpr Word note = Word{3} << tag_shift;

    Word word;  // its index in RAM, and above that the tag that it had
    Word old;

    bool is_note() const { return word >= note; }
  };

  // It has room for that many instructions, whatever they store, so recording needs no test. The system
  // supplies its pages only as they are used.
  UndoLog(Memory& memory, std::size_t instructions)
      : ram_(memory.data()),
        tags_(memory.tags()),
        entries_(std::make_unique_for_overwrite<Entry[]>(instructions * (max_access_size / 4 + max_notes))),
        end_(entries_.get()) {}

  // To be called before the store.
  void record(Word word) {
    Entry& entry = *end_++;
    entry.word = word | Word{tags_[word]} << Entry::tag_shift;
    std::memcpy(&entry.old, ram_ + 4 * word, 4);
  }

  // `word` must have the tag of a note.
  void note(Word word, Word more) { *end_++ = {word, more}; }

  std::span<const Entry> entries() const { return {entries_.get(), end_}; }

  // Where the next entry goes. Compiled code adds its entries there, and then moves the end past them.
  Entry* end() const { return end_; }
  void set_end(Entry* end) { end_ = end; }

  // Takes back the stores since the log ended at `mark`, or all of them.
  void undo_to(const Entry* mark) {
    // Copies, which the host can keep in registers: a store to `ram` might change a member, for all it knows.
    std::uint8_t *const ram = ram_, *const tags = tags_;
    for (const Entry* entry = end_; entry != mark;) {
      --entry;
      const Word tag = entry->word >> Entry::tag_shift, word = entry->word - (tag << Entry::tag_shift);
      if (entry->is_note()) continue;
      if (tag == untagged) std::memcpy(ram + 4 * word, &entry->old, 4);
      tags[word] = tag;
    }
    end_ -= end_ - mark;
  }
  void undo() { undo_to(entries_.get()); }

  // Lets the stores stand.
  void clear() { end_ = entries_.get(); }

 private:
  // Compiled code enters a block and stops, and then the interpreter takes the slot.
  static constexpr std::size_t max_notes = 3;

  std::uint8_t* ram_;
  std::uint8_t* tags_;
  std::unique_ptr<Entry[]> entries_;
  Entry* end_;
};

}  // namespace sim
