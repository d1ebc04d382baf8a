// The requests that begin and end a session, and those that move through the run.
#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "isa/error.hpp"
#include "sim/dap/session.hpp"
#include "sim/debug/places.hpp"
#include "sim/debug/present.hpp"

namespace sim::dap {
namespace {

using debug::Halt;
using debug::Move;

bool has_panel(const debug::Present& present) { return present.devices().has_panel(); }

bool has_main(const debug::Present& present) {
  return std::ranges::any_of(present.loaded_tiles(), [&](unsigned tile) {
    return !present.sources(tile).functions_named("main").empty();
  });
}

void travel(Session& s, const debug::Motion& motion, const std::string& reason) {
  const Halt halt = *s.run([&] { return s.target().go(motion); }, !motion.until.is_backward);
  s.client.forward_output();
  // A single line, such as "Breakpoint 2", is left out: the editor shows the stop itself.
  if (halt.why.find('\n') + 1 != halt.why.size()) s.client.print(halt.why);
  if (!halt.result.empty()) s.client.print(halt.result + '\n');
  s.announce(halt, reason);
}

void start(Session& s) {
  debug::Target& target = s.target();
  if (target.is_at_end()) return s.announce({Halt::Reason::end}, "");
  const bool goes_to_main = s.first_stop == Session::FirstStop::main && target.look(has_main);
  if (s.first_stop != Session::FirstStop::none && !goes_to_main) return s.announce({}, "entry");
  if (!goes_to_main) return travel(s, target.plan({}), "");
  const unsigned number =
      target.add({.text = "main", .sites = target.look(debug::sites_of, target.focus, "main")}).number;
  const Halt halt = *s.run([&] { return target.go(Move{}); }, true);
  target.remove(number);
  s.announce(halt, std::ranges::count(halt.breakpoints, number) != 0 ? "entry" : "");
}

// The response comes first, but only once the move is known to be possible.
void move(Session& s, const Arguments& a, Move::Kind by_line, Move::Kind by_instruction, bool is_backward) {
  s.require_stopped();
  debug::Target& target = s.target();
  if (!is_backward && target.is_at_end()) isa::fail("the run has ended; step back, or go to the cause");
  const debug::Focus thread = s.thread(a);
  const bool has_lines =
      a.text("granularity", "") != "instruction" && target.look(debug::has_source_lines, thread.tile);
  target.focus = thread;
  s.afterwards = [&s, motion = target.plan({has_lines ? by_line : by_instruction, is_backward})] {
    travel(s, motion, "step");
  };
}

}  // namespace

Json initialize(Session& s, const Arguments& a) {
  if (s.editor.is_initialised) isa::fail("the session has been initialised already");
  if (a.text("pathFormat", "path") != "path")
    isa::fail("sources must be named by their paths, and not by URIs");
  s.editor = {true, s.editor.is_configured, a.flag("linesStartAt1", true) ? 1 : 0,
              a.flag("columnsStartAt1", true) ? 1 : 0, a.flag("supportsInvalidatedEvent")};
  s.afterwards = [&s] { s.client.announce("initialized"); };
  Json capabilities;
  for (const char* name :
       {"supportsConfigurationDoneRequest", "supportsTerminateRequest", "supportsStepBack",
        "supportsSteppingGranularity", "supportsFunctionBreakpoints", "supportsConditionalBreakpoints",
        "supportsInstructionBreakpoints", "supportsDataBreakpoints", "supportsDataBreakpointBytes",
        "supportsExceptionInfoRequest", "supportsDelayedStackTraceLoading", "supportsEvaluateForHovers",
        "supportsValueFormattingOptions", "supportsSetVariable", "supportsSetExpression",
        "supportsReadMemoryRequest", "supportsWriteMemoryRequest", "supportsDisassembleRequest"}) {
    capabilities[name] = true;
  }
  return capabilities;
}

Json launch(Session& s, const Arguments& a) {
  using enum Session::FirstStop;
  if (s.is_launched) isa::fail("a program has been launched already");
  const Launch wanted{a.text("program"), a.texts("args"), a.texts("options"), a.flag("realTime")};
  s.ignores_breakpoints = a.flag("noDebug");
  s.first_stop = s.ignores_breakpoints   ? none
                 : a.flag("stopAtMain")  ? main
                 : a.flag("stopOnEntry") ? entry
                                         : none;
  if (const std::string folder = a.text("cwd", ""); !folder.empty() && chdir(folder.c_str()) != 0)
    isa::fail("cannot work in {}: {}", folder, std::strerror(errno));
  const std::string input = a.text("stdin", "/dev/null");
  if (const Descriptor file(open(input.c_str(), O_RDONLY)); !file || dup2(file.get(), STDIN_FILENO) < 0)
    isa::fail("cannot read {}: {}", input, std::strerror(errno));

  s.open(wanted);
  s.is_paced = wanted.is_attended && s.target().look(has_panel);
  s.afterwards = [&s] {
    grant_early_wishes(s);
    if (s.editor.is_configured) start(s);
  };
  return {};
}

Json configuration_done(Session& s, const Arguments&) {
  if (!std::exchange(s.editor.is_configured, true) && s.is_launched) s.afterwards = [&s] { start(s); };
  return {};
}

// The reports are written before the response, since the editor may then kill the adapter.
Json disconnect(Session& s, const Arguments&) {
  s.has_disconnected = true;
  if (!s.is_running()) s.close();
  return {};
}

Json terminate(Session& s, const Arguments&) {
  s.wants_end = true;
  return {};
}

Json pause(Session& s, const Arguments&) {
  s.target();
  s.wants_pause = true;
  return {};
}

// After a fault there is nothing left to do but end, as a process would.
Json continue_run(Session& s, const Arguments& a) {
  if (s.target().is_at_end() && !s.is_running()) {
    s.wants_end = true;
  } else {
    move(s, a, Move::Kind::onward, Move::Kind::onward, false);
  }
  return {{"allThreadsContinued", true}};
}

Json reverse_continue(Session& s, const Arguments& a) {
  move(s, a, Move::Kind::onward, Move::Kind::onward, true);
  return {};
}

Json next(Session& s, const Arguments& a) {
  move(s, a, Move::Kind::over_line, Move::Kind::over_instruction, false);
  return {};
}

Json step_in(Session& s, const Arguments& a) {
  move(s, a, Move::Kind::line, Move::Kind::instruction, false);
  return {};
}

Json step_out(Session& s, const Arguments& a) {
  move(s, a, Move::Kind::out, Move::Kind::out, false);
  return {};
}

Json step_back(Session& s, const Arguments& a) {
  move(s, a, Move::Kind::over_line, Move::Kind::instruction, true);
  return {};
}

// Only the search can tell whether there is anything to blame, so here the response comes after it.
Json blame(Session& s, const Arguments& a) {
  debug::Target& target = s.target();
  std::optional<debug::Extent> memory;
  if (a.has("variablesReference")) {
    memory = target.look(debug::extent_of,
                         target.look(debug::part_named, s.container(a).path, a.text("name")), false);
  } else if (a.has("expression")) {
    memory = target.look(debug::extent_of, {.focus = s.frame(a), .expression = a.text("expression")}, true);
  }
  const Halt halt = *s.run([&] { return memory ? target.blame(*memory) : target.blame(); }, false);
  s.afterwards = [&s, halt] {
    s.client.print(halt.why);
    s.announce(halt, "blame");
  };
  return {};
}

Json exception_info(Session& s, const Arguments&) {
  const auto ending = s.target().is_at_end() ? s.target().ending() : std::nullopt;
  if (!ending) isa::fail("the program has not stopped at a fault");
  return {{"exceptionId", ending->name}, {"description", ending->report}, {"breakMode", "always"}};
}

}  // namespace sim::dap
