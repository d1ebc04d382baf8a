#include "sim/dap/session.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "isa/error.hpp"
#include "sim/debug/frames.hpp"
#include "sim/debug/source.hpp"
#include "sim/run/pace.hpp"

namespace sim::dap {
namespace {

using namespace std::chrono_literals;
using debug::Halt;

// A motion that is shorter than this is over before the next request is read.
constexpr auto undisturbed_time = 30ms;
constexpr unsigned paced_slices_a_second = 50;

Request* request_named(const std::string& command) {
  static const std::map<std::string, Request*> requests{
      {"initialize", initialize},
      {"launch", launch},
      {"configurationDone", configuration_done},
      {"disconnect", disconnect},
      {"terminate", terminate},
      {"pause", pause},
      {"continue", continue_run},
      {"reverseContinue", reverse_continue},
      {"next", next},
      {"stepIn", step_in},
      {"stepOut", step_out},
      {"stepBack", step_back},
      {"exceptionInfo", exception_info},
      {"setBreakpoints", set_breakpoints},
      {"setFunctionBreakpoints", set_function_breakpoints},
      {"setInstructionBreakpoints", set_instruction_breakpoints},
      {"setExceptionBreakpoints", set_exception_breakpoints},
      {"dataBreakpointInfo", data_breakpoint_info},
      {"setDataBreakpoints", set_data_breakpoints},
      {"threads", threads},
      {"stackTrace", stack_trace},
      {"scopes", scopes},
      {"variables", variables},
      {"evaluate", evaluate},
      {"setVariable", set_variable},
      {"setExpression", set_expression},
      {"readMemory", read_memory},
      {"writeMemory", write_memory},
      {"disassemble", disassemble},
      {"xsim/blame", blame},
      {"xsim/machine", machine},
      {"xsim/button", button},
  };
  const auto found = requests.find(command);
  if (found == requests.end()) isa::fail("there is no request '{}'", isa::printable(command.substr(0, 100)));
  return found->second;
}

std::string first_line(std::string_view text) {
  if (text.starts_with("xsim: ")) text.remove_prefix(6);
  return std::string(text.substr(0, text.find('\n')));
}

}  // namespace

int run_adapter(const Session::Launcher& launch) {
  catch_signals(OnSignal::pause);
  return Session(launch).serve() ? 0 : 1;
}

bool Session::serve() {
  while (!client.has_gone() && !has_disconnected) {
    if (const auto message = client.receive(-1ms)) handle(*message);
    if (std::exchange(wants_end, false)) close();
  }
  close();
  return has_written_reports_;
}

void Session::handle(const Incoming& message) {
  try {
    if (!message.error.empty()) throw isa::Error(message.error);
    const Arguments envelope(message.json);
    if (envelope.text("type") != "request") isa::fail("'type' must be \"request\"");
    envelope.integer("seq", 0, std::int64_t{1} << 53);
    Json body = request_named(envelope.text("command"))(*this, envelope.object("arguments"));
    client.reply(message.json, std::move(body));
  } catch (const isa::Error& error) {
    afterwards = nullptr;
    client.forward_output();
    return client.refuse(message.json, error.what());
  }
  try {
    if (const auto action = std::exchange(afterwards, nullptr)) action();
  } catch (const isa::Error& error) {
    // The request has been granted, so the editor waits for an event.
    client.print(fmt::format("xsim: {}\n", error.what()));
    wants_end = true;
  }
}

debug::Target& Session::target() {
  if (!target_) isa::fail("{}", is_launched ? "the session has ended" : "no program has been launched");
  return *target_;
}

debug::ConsoleState& Session::console() {
  target();
  return *console_;
}

void Session::open(const Launch& launch) {
  target_.emplace([&] { return launcher(launch); });
  console_.emplace(*target_);
  is_launched = true;
  first_tile_ = target_->focus.tile;
  target_->timeline().may_go_on = [this] { return attend_while_running(); };
}

void Session::close() {
  if (!target_) return;
  std::optional<debug::Ending> ending;
  try {
    if (target_->is_at_end()) ending = target_->ending();
    has_written_reports_ = target_->timeline().finish();
  } catch (const isa::Error&) {
    has_written_reports_ = false;
  }
  console_.reset();
  target_.reset();
  client.forward_output();
  if (ending) client.announce("exited", {{"exitCode", ending->status}});
  client.announce("terminated");
}

void Session::require_stopped() const {
  if (is_running_) isa::fail("the program is running; pause it first");
}

std::optional<Halt> Session::run(const std::function<std::optional<Halt>()>& motion, bool is_forward) {
  require_stopped();
  debug::Timeline& timeline = target().timeline();
  is_forward_ = is_forward;
  timeline.longest_slice =
      is_forward_ && is_paced ? console_->board.mhz * 1'000'000 / paced_slices_a_second : raw(never);
  started_at_ = Clock::now();
  started_from_ = timeline.now();
  is_running_ = true;
  wants_pause = false;
  const std::unique_ptr<Session, void (*)(Session*)> stopper(this,
                                                             [](Session* s) { s->is_running_ = false; });
  return motion();
}

// Says whether the motion may go on. A paced run waits here until the time of day has caught up with it.
bool Session::attend_while_running() {
  if (!is_running_) return true;
  client.forward_output();
  auto due = started_at_;
  if (is_forward_ && is_paced)
    due += std::chrono::microseconds((target_->now() - started_from_) / console_->board.mhz);
  const auto is_wanted = [this] {
    return !wants_pause && !wants_end && !has_disconnected && !client.has_gone();
  };
  if (std::max(due, Clock::now()) < started_at_ + undisturbed_time) return true;
  while (is_wanted()) {
    const auto message =
        client.receive(std::max(std::chrono::ceil<std::chrono::milliseconds>(due - Clock::now()), 0ms));
    if (!message) break;
    handle(*message);
  }
  return is_wanted();
}

void Session::announce(const Halt& halt, const std::string& reason) {
  client.forward_output();
  if (wants_end || has_disconnected || client.has_gone()) return;
  frames_.clear();
  containers_.clear();
  Json body{{"reason", reason}, {"threadId", thread_id(target_->focus)}, {"allThreadsStopped", true}};
  if (!halt.why.empty()) body["description"] = first_line(halt.why);
  if (halt.reason == Halt::Reason::interrupted) body["reason"] = "pause";
  if (halt.reason == Halt::Reason::origin) body["reason"] = "entry";
  if (halt.reason == Halt::Reason::breakpoint && reason != "entry") body["reason"] = "breakpoint";
  for (const auto& [group, members] : wishes) {
    for (const Wish& wish : members) {
      if (std::ranges::count(halt.breakpoints, wish.breakpoint.number) == 0) continue;
      if (reason != "entry") body["reason"] = wish.reason;
      body["hitBreakpointIds"].push_back(wish.id);
    }
  }
  // The editor does not know the target's numbers for breakpoints.
  if (halt.reason == Halt::Reason::breakpoint) body.erase("description");

  if (halt.reason == Halt::Reason::end) {
    const debug::Ending ending = *target_->ending();
    if (!ending.is_exit) client.announce("output", {{"category", "stderr"}, {"output", ending.report}});
    if (ending.is_exit || ignores_breakpoints) return close();
    body.update({{"reason", "exception"}, {"description", first_line(ending.report)}, {"text", ending.name}});
  }
  // An editor can only show a thread that it has been told of.
  if (const auto all = target_->look(debug::threads_of);
      !all.empty() && !target_->look(debug::is_in_use, target_->focus)) {
    target_->focus = all.front().focus;
    body["threadId"] = thread_id(target_->focus);
  }
  target_->timeline().prepare_to_go_back();
  client.announce("stopped", std::move(body));
}

void Session::change(const debug::Change& change) {
  // A motion back is carried out by other replicas, which would not learn of the change.
  if (!is_forward_) require_stopped();
  target().change(change);
  invalidate();
}

void Session::invalidate() {
  if (editor.takes_invalidation && !is_running_)
    afterwards = [this] {
      client.announce("invalidated", {{"areas", Json::array({"stacks", "variables"})}});
    };
}

debug::Focus Session::thread(const Arguments& arguments) {
  const auto id =
      static_cast<unsigned>(arguments.integer("threadId", 1, most, thread_id(target().focus)) - 1);
  const debug::Focus focus{id / max_threads, id % max_threads};
  target().look(debug::check_focus, focus);
  return focus;
}

debug::Focus Session::frame(const Arguments& arguments) {
  if (!arguments.has("frameId")) return target().focus;
  const auto found = frames_.find(arguments.integer("frameId", 0, most));
  if (found == frames_.end()) isa::fail("there is no such frame now");
  return found->second;
}

std::size_t Session::frame_id(const debug::Focus& focus) {
  frames_[++last_number_] = focus;
  return last_number_;
}

Container Session::container(const Arguments& arguments) const {
  const auto found = containers_.find(arguments.integer("variablesReference", 0, most));
  if (found == containers_.end()) isa::fail("there are no such variables now");
  return found->second;
}

std::size_t Session::container_id(Container container) {
  containers_[++last_number_] = std::move(container);
  return last_number_;
}

std::string Session::reference(unsigned tile, Address address) const {
  return fmt::format("{:#x}", raw(address) + (tile == first_tile_ ? 0 : std::uint64_t{tile} << 32));
}

debug::Extent Session::memory(const std::string& reference, std::int64_t offset) const {
  const bool is_hex = reference.starts_with("0x") || reference.starts_with("0X");
  const char* const end = reference.data() + reference.size();
  std::uint64_t number = 0;
  const auto [last, error] =
      std::from_chars(reference.data() + (is_hex ? 2 : 0), end, number, is_hex ? 16 : 10);
  if (error != std::errc{} || last != end)
    isa::fail("'{}' is not an address", isa::printable(reference.substr(0, 100)));
  const auto tile = static_cast<unsigned>(number >> 32);
  return {tile == 0 ? first_tile_ : tile, Address{static_cast<Word>(number + offset)}};
}

void Session::add_source(Json& object, const debug::SourcePlace& place, const char* source_name) const {
  if (place.line == 0) return;
  const std::filesystem::path path = debug::path_on_host(place.path);
  object["line"] = place.line - 1 + editor.first_line;
  // The libraries' sources are seldom installed, and an editor that is given a path will try to open it.
  std::error_code absent;
  if (std::filesystem::exists(path, absent))
    object[source_name] = {{"name", path.filename().string()}, {"path", path.string()}};
}

}  // namespace sim::dap
