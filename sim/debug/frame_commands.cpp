// The commands that say where threads are, and choose the one to look at.
#include <algorithm>

#include "isa/error.hpp"
#include "isa/text.hpp"
#include "sim/debug/commands.hpp"
#include "sim/debug/source.hpp"
#include "sim/observe/waiting.hpp"

namespace sim::debug {
namespace {

constexpr unsigned lines_listed = 10;

// "parse (text=0x10400, depth=3) at parse.c:41"
std::string frame_text(const Command& c, const Focus& focus, const Frame& frame) {
  Scope scope(c.run, focus);
  const Program& program = scope.tile().program();
  // Until the prologue is over, the arguments are not where DWARF says.
  const bool has_arguments =
      frame.pc >= after_prologue(program, program.function_start(frame.pc).value_or(frame.pc));
  std::string arguments;
  for (const auto& [name, value] : scope.locals(Scope::Locals::arguments)) {
    const bool is_readable =
        !value.address || scope.tile().memory().contains(*value.address, value.type->size);
    const bool is_shown = has_arguments && is_readable && value.type->is_number();
    arguments += fmt::format("{}{}={}", arguments.empty() ? "" : ", ", isa::printable(name),
                             is_shown ? value_text(scope.tile(), value) : "...");
  }
  return fmt::format("{} ({}) at {}", program.function_name(frame.pc), arguments, program.place(frame.pc));
}

// Returns whether there was a line to show.
bool show_source_line(Command& c, Address pc) {
  c.state.next_line = 0;
  const auto source = c.program().own_line_at(pc);
  const auto lines = source ? source_lines(source->path) : std::vector<std::string>{};
  if (!source || source->line > lines.size()) return false;
  c.say("{:<7} {}", source->line, lines[source->line - 1]);
  const std::vector<isa::InlinedCall> calls = c.program().inlined_at(pc);
  const auto inner = c.program().line_at(pc);
  if (inner && !calls.empty())
    c.say("{:7} (in {}, {})", "", isa::printable(calls.back().function), place_text(*inner));
  return true;
}

}  // namespace

// With /i it adds the instruction, and with /r the result of a call that has just returned.
void show_place(Command& c) {
  const ThreadView thread = c.thread();
  const std::string tile = c.run.tile_count() > 1 ? c.tile().name() + " " : "";
  const std::string when = fmt::format("Cycle {}, {}thread {}", raw(c.run.now()), tile, thread.number);
  if (!thread.in_use) return c.say("{}, which is free", when);
  const Frame frame = c.frame();
  c.say("{}, {}", when, frame_text(c, c.state.focus, frame));
  if (!show_source_line(c, frame.pc) || c.format == "i")
    c.say("=> {}", instruction_text(c.tile(), thread.pc));
  if (c.format != "r") return;
  const bool is_rv32 = thread.isa == isa::Architecture::rv32;
  const Word result = thread.registers[is_rv32 ? 10 : 0];
  c.say("Returned with {} = {} ({:#x})", is_rv32 ? "a0" : "r0", static_cast<SignedWord>(result), result);
}

void backtrace(Command& c) {
  constexpr std::size_t shown_by_default = 100;
  const std::size_t limit = c.argument.empty() ? shown_by_default : c.count();
  const Backtrace frames = c.frames();
  const auto main = c.program().address_of("main");
  for (Focus focus{c.state.focus.tile, c.state.focus.thread}; focus.frame < frames.size(); ++focus.frame) {
    if (focus.frame == limit) return c.say("({} more; `backtrace N` shows N)", frames.size() - limit);
    const Frame& frame = frames[focus.frame];
    c.say("#{:<2} {}, {}", focus.frame, frame_text(c, focus, frame), count_of_words(frame.words()));
    if (main && c.program().function_start(frame.pc) == main) break;
  }
}

void select_frame(Command& c) {
  const auto count = static_cast<std::int64_t>(c.frames().size());
  std::int64_t number = c.state.focus.frame;
  if (c.name == "frame" && !c.argument.empty()) number = c.number(c.argument);
  if (c.name != "frame") number += std::min(c.count(), count) * (c.name == "up" ? 1 : -1);
  if (number < 0 || number >= count) isa::fail("the frames are 0 to {}", count - 1);
  c.state.focus.frame = number;
  c.say("#{:<2} {}", number, frame_text(c, c.state.focus, c.frame()));
  show_source_line(c, c.frame().pc);
}

void select_thread(Command& c) {
  if (!c.argument.empty()) {
    const std::uint64_t number = c.number(c.argument);
    const bool is_tile = c.name == "tile";
    if (is_tile ? number >= c.run.tile_count() || !c.run.tile(number) : number >= c.tile().thread_count()) {
      isa::fail("there is no {} {}", c.name, isa::printable(c.argument));
    }
    c.state.focus = is_tile ? Focus{static_cast<unsigned>(number)}
                            : Focus{c.state.focus.tile, static_cast<unsigned>(number)};
  }
  show_place(c);
}

void list_source(Command& c) {
  const Program& program = c.program();
  const auto function = program.address_of(c.argument);
  const auto here = function ? program.line_at(*function) : c.current_line();
  if (!here) isa::fail("there is no source line for that; build the program with -g");

  if (!c.argument.empty() || c.state.next_line == 0) {
    const unsigned centre = function || c.argument.empty() ? here->line : c.count();
    c.state.next_line = centre - std::min(centre - 1, lines_listed / 2);
    if (function || c.argument.empty() || c.state.listed_file.empty()) c.state.listed_file = here->path;
  }
  const std::vector<std::string> lines = source_lines(c.state.listed_file);
  if (lines.empty()) isa::fail("cannot read {}", isa::printable(c.state.listed_file));
  if (c.state.next_line > lines.size())
    isa::fail("{} has only {} lines", isa::printable(c.state.listed_file), lines.size());
  for (unsigned listed = 0; listed < lines_listed && c.state.next_line <= lines.size();
       ++listed, ++c.state.next_line) {
    c.say("{:<7} {}", c.state.next_line, lines[c.state.next_line - 1]);
  }
}

void list_threads(Command& c) {
  for (unsigned index = 0; index < c.run.tile_count(); ++index) {
    if (!c.run.tile(index)) continue;
    const TileView& tile = c.run.tile(index)->view;
    for (unsigned number = 0; number < tile.thread_count(); ++number) {
      const ThreadView thread = c.run.thread(index, number);
      if (!thread.in_use) continue;
      const bool is_in_focus = index == c.state.focus.tile && number == c.state.focus.thread;
      c.say("{} {} thread {} in {} {}", is_in_focus ? '*' : ' ', tile.name(), number,
            tile.program().describe(thread.pc), describe_state(tile.tile(), number));
    }
  }
}

}  // namespace sim::debug
