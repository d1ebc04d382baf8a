#include "sim/debug/console/debugger.hpp"

#include <editline/readline.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <cstring>
#include <iostream>
#include <sstream>

#include "isa/error.hpp"
#include "isa/files.hpp"
#include "sim/debug/console/commands.hpp"

namespace sim::debug {
namespace {

constexpr unsigned deepest_script = 16;

// Completes the names of commands. The library asks for one after another, and frees them.
char* complete(const char* word, int asked_before) {
  const std::string_view line(rl_line_buffer, rl_point);
  for (const std::string& name : command_names()) {
    if (name.starts_with(line) && asked_before-- == 0)
      return strdup(name.c_str() + line.size() - std::strlen(word));
  }
  return nullptr;
}

// The program writes to the same stream from another process, so nothing may stay in the buffer.
void show(const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

class Debugger {
 public:
  explicit Debugger(const Launcher& launch) : target_(launch), console_{target_, show} {
    target_.timeline().may_go_on = [] { return caught_signal() == 0; };
  }

  // From now on someone waits for each answer.
  void expect_a_user() { console_.prepares_to_go_back = true; }

  // Gives the exit status.
  int finish(bool went_well) {
    const auto ending = target_.ending();
    return target_.timeline().finish() && went_well ? (ending ? ending->status : 0) : 1;
  }

  bool has_quit() const { return has_quit_ || caught_signal() == SIGTERM; }

  void run_script(const std::string& path) {
    if (++nesting_ > deepest_script) isa::fail("scripts may nest only {} deep", deepest_script);
    std::istringstream text(isa::read_text(path));
    run_lines(text, path);
    --nesting_;
  }

  void run_lines(std::istream& text, const std::string& name) {
    std::string line;
    for (unsigned number = 1; !has_quit() && std::getline(text, line); ++number) {
      try {
        if (number == 1 && line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
        obey(line);
        if (caught_signal() != 0) isa::fail("interrupted");
      } catch (const isa::Error& error) {
        if (nesting_ == deepest_script + 1) throw;
        isa::fail("{}:{}: {}", name, number, error.what());
      }
    }
  }

  void converse() {
    std::setlocale(LC_CTYPE, "");
    rl_completion_entry_function = complete;
    show("Type `help` for the commands. To begin, `start` runs to main.\n");
    for (std::string last; !has_quit();) {
      forget_signal();
      nesting_ = 0;
      target_.timeline().prepare_to_go_back();  // which a motion leaves undone after Ctrl-C
      const std::unique_ptr<char, decltype(&std::free)> typed(readline("(xsim) "), std::free);
      if (!typed) {
        show("\n");
        has_quit_ = caught_signal() != SIGINT;
        continue;
      }
      if (*typed != 0) add_history(typed.get());
      try {
        last = obey(*typed != 0 ? typed.get() : last);
      } catch (const isa::Error& error) {
        last.clear();
        fmt::print(stderr, "{}\n", error.what());
      }
    }
  }

 private:
  // Gives what an empty line should do next.
  std::string obey(const std::string& line) {
    if (trimmed(line).empty() || trimmed(line).starts_with('#')) return "";
    const auto [name, argument] = parse_command(line);
    has_quit_ = name == "quit";
    if (name == "source") run_script(argument);
    if (has_quit_ || name == "source") return "";

    execute(console_, line);
    if (name == "run" || name == "start") return "";
    return console_.halt ? line : name == "list" ? name : "";
  }

  Target target_;
  ConsoleState console_;
  unsigned nesting_ = 0;
  bool has_quit_ = false;
};

}  // namespace

int run_console(const Launcher& launch, const std::vector<std::string>& scripts, bool batch) {
  catch_signals(OnSignal::pause);
  Debugger debugger(launch);
  const bool converses = !batch && isatty(STDIN_FILENO) != 0;
  try {
    for (const std::string& script : scripts) debugger.run_script(script);
    debugger.expect_a_user();
    // The program reads the same stream, so none of its input may be taken into a buffer.
    std::setvbuf(stdin, nullptr, _IONBF, 0);
    if (!batch && !converses) debugger.run_lines(std::cin, "standard input");
  } catch (const isa::Error& error) {
    fmt::print(stderr, "xsim: {}\n", error.what());
    if (!converses) return debugger.finish(false);
  }
  if (converses && !debugger.has_quit()) debugger.converse();
  return debugger.finish(true);
}

}  // namespace sim::debug
