// What names mean in one frame of one thread: its locals, the program's globals and types, and its registers.
// With no DWARF there are still the symbols, each of which is taken for a word or an array of words.
#pragma once

#include <span>

#include "sim/debug/state.hpp"
#include "sim/debug/types.hpp"
#include "sim/run/loaded_tile.hpp"

namespace sim::debug {

// The names of a thread's registers with their values, in the order in which they are listed.
using Registers = std::vector<std::pair<std::string, Word>>;

struct KernelRegister {
  std::string_view name;
  Word Thread::* field;
};
inline constexpr std::array<KernelRegister, 7> kernel_registers{{{"spc", &Thread::spc},
                                                                 {"ssr", &Thread::ssr},
                                                                 {"sed", &Thread::sed},
                                                                 {"et", &Thread::et},
                                                                 {"ed", &Thread::ed},
                                                                 {"kep", &Thread::kep},
                                                                 {"ksp", &Thread::ksp}}};

// Where the frame keeps the registers that it has saved for its caller, each with its number.
std::vector<std::pair<unsigned, Address>> saved_registers(const Run& run, const Focus& focus,
                                                          const Frame& frame);

// The frames of the thread in focus, from the newest to the one in focus.
std::vector<FrameState> unwind_to(const Run& run, const Focus& focus);

class Scope {
 public:
  Scope(const Run& run, const Focus& focus);
  Scope(const Run& run, const Focus& focus, const FrameState& frame);  // if that is already unwound

  const Focus& focus() const { return focus_; }
  const Frame& frame() const { return frame_; }
  const TileView& tile() const { return tile_; }
  const Registers& registers() const { return registers_; }

  std::optional<Value> variable(const std::string& name);
  std::optional<Value> machine_value(const std::string& name);  // what follows a `$`
  const Type* type_named(const std::string& name);              // null if there is none
  const Type* function_type(Address pc);                        // of the function that holds the address

  // The innermost first.
  enum class Locals : std::uint8_t { variables, arguments };
  std::vector<std::pair<std::string, Value>> locals(Locals which);
  // The same, but an XC reference is the pointer that the frame holds, and not what that points at.
  std::vector<std::pair<std::string, Value>> stored_locals(Locals which);
  // Those of the source file that the frame's function is in.
  std::vector<std::pair<std::string, Value>> globals();

  Types types;
  bool finds_homes = false;  // which only an assignment needs, and which costs a backtrace for each value

 private:
  std::vector<Dwarf_Die> entries(std::span<const std::uint64_t> offsets) const;
  std::vector<Dwarf_Die> blocks_at(Address pc) const;
  std::optional<Dwarf_Die> global(const std::string& name, int tag) const;
  std::optional<Value> member_of_this(const std::string& name);
  std::optional<Value> symbol(const std::string& name);
  Value value_of(Dwarf_Die variable);

  // location.cpp
  Value locate_whole(const Type* type, Dwarf_Attribute& location, std::span<const Dwarf_Op> ops,
                     unsigned nesting);
  Value locate(const Type* type, Dwarf_Attribute& location, unsigned nesting = 0);
  std::optional<Word> register_value(std::uint64_t number) const;
  std::vector<Home> homes_of_register(unsigned number, Word size) const;
  std::optional<Word> frame_base(unsigned nesting);

  const Run& run_;
  Focus focus_;
  const TileView& tile_;
  ThreadView thread_;
  Frame frame_;
  Registers registers_;
  std::vector<Dwarf_Die> blocks_;  // that hold the frame's pc, from the innermost out to its function
};

}  // namespace sim::debug
