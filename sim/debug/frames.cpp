#include "sim/debug/frames.hpp"

#include <algorithm>

#include "isa/error.hpp"
#include "isa/format/xc_names.hpp"
#include "isa/text.hpp"
#include "isa/xcore/bundle.hpp"
#include "sim/debug/present.hpp"
#include "sim/debug/scope.hpp"
#include "sim/inspect/local_objects.hpp"
#include "sim/report/interface_waits.hpp"

namespace sim::debug {
namespace {

// Until the prologue is over, a function's variables are not where DWARF says.
bool is_past_prologue(const Program& program, Address pc) {
  return pc >= after_prologue(program, program.function_start(pc).value_or(pc));
}

std::string arguments_text(Scope& scope) {
  const bool are_in_place = is_past_prologue(scope.tile().program(), scope.frame().pc);
  std::string text;
  for (const auto& [name, value] : scope.locals(Scope::Locals::arguments)) {
    if (name.starts_with("__")) continue;  // it is the compiler's own
    const bool is_readable =
        !value.address || can_read(scope.tile().memory(), *value.address, value.type->size);
    const bool is_shown = are_in_place && is_readable && value.type->is_number();
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", isa::printable(name),
                        is_shown ? value_text(scope.tile(), value) : "...");
  }
  return text;
}

FrameView view_of(Scope scope) {
  const Program& program = scope.tile().program();
  const Address pc = scope.frame().pc;
  FrameView view{scope.frame().resumption(),
                 program.function_name(pc),
                 arguments_text(scope),
                 program.place(pc),
                 source_place(program.own_line_at(pc)),
                 "",
                 scope.frame().words(),
                 scope.focus().frame};
  const std::vector<isa::InlinedCall> calls = program.inlined_at(pc);
  if (const auto inner = program.line_at(pc); inner && !calls.empty())
    view.inlined = fmt::format("in {}, {}", isa::printable(isa::xc_source_name(calls.back().function)),
                               place_text(*inner));
  return view;
}

// The innermost part that holds the byte at that offset: "points[2].y".
std::string name_of_part(std::string name, const Type* type, Word offset) {
  while (true) {
    if (type->kind == Type::Kind::array && type->target->size != 0) {
      type = type->target;
      name += fmt::format("[{}]", offset / type->size);
      offset %= type->size;
      continue;
    }
    const auto member = std::ranges::find_if(type->members, [&](const Type::Member& m) {
      return offset - m.bit_offset / 8 < m.type->size && m.bits == 0;
    });
    if (member == type->members.end()) return name;
    if (!member->name.empty()) name += '.' + isa::printable(member->name);
    offset -= member->bit_offset / 8;
    type = member->type;
  }
}

class Labeller {
 public:
  explicit Labeller(FrameLayout& layout) : words_(layout.words) {}

  FrameWord* word_at(Address address) {
    const Word index = words_.empty() ? 0 : (words_.front().address + 3 - address) / 4;
    return index < words_.size() ? &words_[index] : nullptr;
  }

  void label(Address address, const std::string& text) {
    if (FrameWord* word = word_at(address)) word->holds += (word->holds.empty() ? "" : ", ") + text;
  }

  void label_variable(const std::string& name, const Type* type, Address address) {
    if (!word_at(address)) return;
    for (Word offset = 0; offset < type->size && word_at(address + offset);) {
      const Word last = std::min(type->size - 1, (raw(address + offset) | 3) - raw(address));
      const std::string from = name_of_part(name, type, offset), to = name_of_part(name, type, last);
      label(address + offset, from == to ? from : from + " to " + to);
      if (type->size > 4) word_at(address + offset)->owner = name;
      offset = last + 1;
    }
  }

 private:
  std::vector<FrameWord>& words_;
};

}  // namespace

std::vector<ThreadSummary> threads_of(const Present& present) {
  std::vector<ThreadSummary> threads;
  for (const unsigned index : present.loaded_tiles()) {
    const TileView& tile = present.tile(index);
    for (unsigned number = 0; number < tile.thread_count(); ++number) {
      const ThreadView thread = present.thread({index, number});
      if (thread.in_use)
        threads.push_back(
            {{index, number}, tile.name(), tile.program().describe(thread.pc), describe_state(tile, number)});
    }
  }
  return threads;
}

void check_focus(const Present& present, const Focus& focus) {
  if (focus.thread >= present.tile(focus.tile).thread_count())
    isa::fail("there is no thread {}", focus.thread);
  const std::size_t frames = present.frames(focus, std::size_t{focus.frame} + 1).size();
  if (focus.frame >= frames) isa::fail("the frames are 0 to {}", frames - 1);
}

bool is_in_use(const Present& present, const Focus& focus) { return present.thread(focus).in_use; }

Calls frames_of(const Present& present, const Focus& thread, std::size_t skipped, std::size_t count) {
  if (!is_in_use(present, thread)) return {};
  Calls calls;
  Focus focus{thread.tile, thread.thread};
  for (const FrameState& frame :
       unwind_to(present.run(), {focus.tile, focus.thread, Unwinder::max_frames - 1})) {
    const std::string function = present.program(focus.tile).function_name(frame.pc);
    const bool is_shown = focus.frame == 0 || !isa::is_xc_plumbing(function);
    if (is_shown && calls.total++ >= skipped && calls.frames.size() < count)
      calls.frames.push_back(view_of(Scope(present.run(), focus, frame)));
    if (function == "main") break;
    ++focus.frame;
  }
  return calls;
}

FrameView frame_of(const Present& present, const Focus& focus) {
  return view_of(Scope(present.run(), focus));
}

FrameLayout layout_of(const Present& present, const Focus& focus) {
  if (!is_in_use(present, focus)) isa::fail("thread {} is free", focus.thread);
  const TileView& tile = present.tile(focus.tile);
  const FrameState frame = unwind_to(present.run(), focus).back();
  const isa::Abi& abi = abi_of(tile.program().isa_at(frame.pc));
  FrameLayout layout{frame.sp, abi.first_free_below_sp == 0};
  for (Word index = 0; index < frame.words() + (layout.is_xcore ? 1 : 0); ++index) {
    const Address address = frame.base - abi.first_free_below_sp - 4 * index;
    const auto word = tile.memory().word(address);
    layout.words.push_back({address, word ? fmt::format("{:#010x}", *word) : ""});
  }

  Labeller labeller(layout);
  for (const auto& [number, address] : saved_registers(present.run(), focus, frame)) {
    const Address to = isa::return_address(tile.memory().word(address).value_or(0));
    const std::string caller =
        tile.program().follows_call(to) ? ", to " + tile.program().describe(to - 1) : "";
    labeller.label(address, number == abi.link ? "the return address" + caller
                                               : fmt::format("the caller's {}", abi.register_names[number]));
  }
  Scope scope(present.run(), focus, frame);
  bool has_variables = false;
  for (const Scope::Locals which : {Scope::Locals::arguments, Scope::Locals::variables}) {
    for (const auto& [name, value] : scope.stored_locals(which)) {
      has_variables = true;
      if (value.address && is_past_prologue(tile.program(), frame.pc))
        labeller.label_variable(isa::printable(name), value.type, *value.address);
    }
  }
  if (!has_variables) {
    for (const LocalObject& object : local_objects(tile.program(), frame))
      labeller.label_variable(object.name, scope.types.integer(object.bytes, false), object.address);
  }
  if (layout.is_xcore && layout.words.back().holds.empty()) layout.words.back().holds = "left for a callee";
  return layout;
}

}  // namespace sim::debug
