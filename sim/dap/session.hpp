// One session with an editor. A request is a function that takes the session and its arguments, and gives the
// body of the response or throws an `isa::Error`. One that moves only says what is to follow its response:
//
//     editor                 adapter
//     next            -->    plans the step, which may fail
//                     <--    response
//                            takes the step. If that is long, other requests are served between its slices.
//                     <--    `output` events, and then `stopped`
#pragma once

#include <chrono>
#include <limits>
#include <map>

#include "sim/dap/adapter.hpp"
#include "sim/dap/arguments.hpp"
#include "sim/dap/client.hpp"
#include "sim/debug/console/commands.hpp"

namespace sim::dap {

// What a variablesReference stands for. Resources have no parts, so they need no path.
struct Container {
  debug::VariablePath path;
  bool is_resources = false;
};

// A breakpoint as the editor has asked for it, which it may do before there is a program.
struct Wish {
  enum class Kind : std::uint8_t { place, instruction, data };

  Kind kind = Kind::place;
  debug::Breakpoint breakpoint;  // its number is the target's, or zero if it is not set
  const char* reason = "breakpoint";
  std::int64_t offset = 0;  // from an instruction's reference
  unsigned id = 0;
};

class Session {
 public:
  using Launcher = std::function<std::unique_ptr<debug::Debuggee>(const Launch&)>;
  static constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();

  explicit Session(Launcher launch) : launcher(std::move(launch)) {}

  // Until the editor disconnects. Returns whether the run's reports were written.
  bool serve();

  bool has_target() const { return target_.has_value(); }
  // These two throw an `isa::Error` if no program has been launched, or it has ended.
  debug::Target& target();
  debug::ConsoleState& console();
  void open(const Launch& launch);
  void close();  // writes the reports, and tells the editor

  // What is to happen once the request in hand has had its response.
  std::function<void()> afterwards;

  // Runs a motion while serving the editor, and gives what it gave. It does not announce the halt. One that
  // `is_forward` can be held to real time, and the state can change under it.
  std::optional<debug::Halt> run(const std::function<std::optional<debug::Halt>()>& motion, bool is_forward);
  // `reason` is for a motion that has come to where it meant to.
  void announce(const debug::Halt& halt, const std::string& reason);
  bool is_running() const { return is_running_; }
  void require_stopped() const;
  void change(const debug::Change& change);
  void invalidate();  // what the editor shows

  // The editor's numbers. Those of frames and variables last until the next motion.
  static std::int64_t thread_id(const debug::Focus& focus) {
    return 1 + focus.tile * max_threads + focus.thread;
  }
  debug::Focus thread(const Arguments& arguments);  // from threadId, or else the one in focus
  debug::Focus frame(const Arguments& arguments);   // from frameId, or else the one in focus
  std::size_t frame_id(const debug::Focus& focus);
  Container container(const Arguments& arguments) const;
  std::size_t container_id(Container container);

  // An editor does arithmetic on addresses, so the tile is in the bits above the 32nd: 0x100010234 is on
  // tile 1.
  std::string reference(unsigned tile, Address address) const;
  debug::Extent memory(const std::string& reference, std::int64_t offset) const;
  // Adds `source` and `line`, if there are any.
  void add_source(Json& object, const debug::SourcePlace& place, const char* source_name = "source") const;

  Client client;
  Launcher launcher;

  // What the editor has said of itself.
  struct {
    bool is_initialised = false, is_configured = false;
    int first_line = 1, first_column = 1;
    bool takes_invalidation = false;
  } editor;

  enum class FirstStop : std::uint8_t { none, entry, main };
  FirstStop first_stop = FirstStop::none;
  bool is_launched = false, ignores_breakpoints = false, is_paced = false;
  bool wants_pause = false, wants_end = false, has_disconnected = false;

  std::map<std::string, std::vector<Wish>> wishes;  // by the request, and the file, that set them
  unsigned last_wish = 0;

 private:
  using Clock = std::chrono::steady_clock;

  void handle(const Incoming& message);
  bool attend_while_running();

  std::optional<debug::Target> target_;
  std::optional<debug::ConsoleState> console_;
  unsigned first_tile_ = 0;
  bool has_written_reports_ = true;

  bool is_running_ = false, is_forward_ = false;
  Clock::time_point started_at_;
  Cycle started_from_{};

  // A number is never used twice, so one that is out of date is refused and not misunderstood.
  std::map<std::size_t, debug::Focus> frames_;
  std::map<std::size_t, Container> containers_;
  std::size_t last_number_ = 0;
};

using Request = Json(Session& s, const Arguments& a);

// run_requests.cpp
Request initialize, launch, configuration_done, disconnect, terminate, pause;
Request continue_run, reverse_continue, next, step_in, step_out, step_back, blame, exception_info;

// breakpoint_requests.cpp
Request set_breakpoints, set_function_breakpoints, set_instruction_breakpoints, set_exception_breakpoints;
Request data_breakpoint_info, set_data_breakpoints;
void grant_early_wishes(Session& s);

// state_requests.cpp
Request threads, stack_trace, scopes, variables, evaluate, set_variable, set_expression;

// machine_requests.cpp
Request read_memory, write_memory, disassemble, machine, button;

}  // namespace sim::dap
