// The console's commands. Each takes its line apart, asks the target, and puts the answer into words.
#pragma once

#include <fmt/core.h>

#include <functional>

#include "isa/text.hpp"
#include "sim/debug/machine.hpp"
#include "sim/debug/target.hpp"
#include "sim/debug/variables.hpp"
#include "sim/inspect/source_files.hpp"

namespace sim::debug {

using isa::trimmed;

// What lasts from one command to the next.
struct ConsoleState {
  struct Display {
    unsigned number = 0;
    std::string format, expression;
  };

  Target& target;
  std::function<void(const std::string&)> print;
  // Whether to leave checkpoints after a long motion. That is worth its time only if someone is waiting.
  bool prepares_to_go_back = false;

  BoardSummary board = target.look(board_summary);
  SourceFiles sources{};
  std::vector<Display> displays{};
  unsigned next_line = 0;  // for `list`; zero to list around the frame's own
  std::string listed_file{};

  // What the last command did.
  std::optional<Halt> halt{};
  bool has_changed_state = false;
};

// One line of the user's, taken apart.
struct Command {
  ConsoleState& console;
  Target& target;
  std::string name;      // in full
  std::string format;    // what follows a slash, as in `x/4xw`
  std::string argument;  // the rest of the line

  template <typename... Args>
  void say(fmt::format_string<Args...> text, Args&&... args) const {
    console.print(fmt::format(text, std::forward<Args>(args)...) + '\n');
  }

  const Focus& focus() const { return target.focus; }
  std::int64_t number(const std::string& expression) const {
    return target.look(number_of, focus(), expression);
  }
  Address address(const std::string& expression) const {
    return Address{static_cast<Word>(number(expression))};
  }
  std::int64_t count() const;  // the argument, or 1 if there is none
};

// Throws an `isa::Error` if the line cannot be carried out.
void execute(ConsoleState& console, std::string_view line);

// The full name of the command that the line begins with, and the rest of the line.
std::pair<std::string, std::string> parse_command(std::string_view line);
std::vector<std::string> command_names();

// motion_commands.cpp
void continue_run(Command& c);
void restart(Command& c);
void step_instruction(Command& c);
void step_line(Command& c);
void run_until(Command& c);
void finish(Command& c);
void step_cycle(Command& c);
void go_to_cycle(Command& c);
void blame(Command& c);

// breakpoint_commands.cpp
void set_breakpoint(Command& c);
void set_watchpoint(Command& c);
void change_breakpoints(Command& c);
void set_condition(Command& c);
void clear_breakpoints(Command& c);
void list_breakpoints(Command& c);

// frame_commands.cpp
void backtrace(Command& c);
void select_frame(Command& c);
void select_thread(Command& c);
void show_status(Command& c);
void draw_frame(Command& c);
void list_source(Command& c);
void list_threads(Command& c);
// The cycle, the thread and its line; then a line such as "Returned 4" if there is one; then the displays.
void show_place(const Command& c, bool with_instruction = false, const std::string& result = "");

// data_commands.cpp
void print(Command& c);
void set_variable(Command& c);
void show_type(Command& c);
void change_displays(Command& c);
void show_displays(const Command& c);
void examine(Command& c);
void disassemble(Command& c);
void list_locals(Command& c);
void list_registers(Command& c);

// machine_commands.cpp
void show_pipeline(Command& c);
void show_resources(Command& c);
void show_stacks(Command& c);
void show_lazy_threads(Command& c);

}  // namespace sim::debug
