#include "sim/cli/options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>

#include "isa/error.hpp"
#include "isa/words.hpp"

namespace sim {
namespace {

using Text = const std::string&;

// CLI11's own conversion would take 010 for eight, and wrap -1 round.
std::uint64_t parse_number(Text name, Text text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || number < least || number > most) {
    isa::fail("{}: '{}' is not a whole number from {} to {}", name, text, least, most);
  }
  return number;
}

page::Stretch parse_stretch(Text name, Text text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) isa::fail("{}: '{}' is not FROM:TO", name, text);
  const std::string from = text.substr(0, colon), to = text.substr(colon + 1);
  page::Stretch stretch;
  if (!from.empty()) stretch.begin = Cycle{parse_number(name, from, 0, raw(never) / 2)};
  if (!to.empty()) stretch.end = Cycle{parse_number(name, to, raw(stretch.begin) + 1, raw(never) / 2)};
  return stretch;
}

template <typename Store>
CLI::Option* add_number(CLI::App& app, Text name, std::uint64_t least, std::uint64_t most, Store store,
                        Text help) {
  const auto parse = [=](Text text) { store(parse_number(name, text, least, most)); };
  return app.add_option_function<std::string>(name, parse, help)->type_name("N");
}

// The words name the enumeration's values in order.
template <typename Enum>
void add_choice(CLI::App& app, Text name, Enum& choice, const std::vector<std::string>& words, Text help) {
  const std::string all = CLI::detail::join(words, "|");
  const auto parse = [=, &choice](Text word) {
    const auto found = std::ranges::find(words, word);
    if (found == words.end()) isa::fail("{}: '{}' is not one of {}", name, word, all);
    choice = static_cast<Enum>(found - words.begin());
  };
  app.add_option_function<std::string>(name, parse, help)->type_name(all);
}

// An option that takes one value each time that it is given.
template <typename Store>
CLI::Option* add_repeated(CLI::App& app, Text name, Store store, Text help) {
  return app.add_option(name)
      ->description(help)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->each(store);
}

void add_running(CLI::App& app, Options& options) {
  app.option_defaults()->group("Running");
  app.add_flag("--args")->description("The rest of the line is the program and its arguments");
  add_number(
      app, "--max-cycles", 0, raw(never) / 2, [&](std::uint64_t n) { options.run.cycle_limit = Cycle{n}; },
      "Stop, and fail, after this many cycles");
  add_choice(app, "--engine", options.run.engine, {"reference", "interpreter", "fast"},
             "How to simulate; all give the same results (default: fast)");
  add_repeated(
      app, "--allow-dir", [&](Text folder) { options.host.allowed_folders.push_back(folder); },
      "Let the program reach this folder as well as the working one")
      ->envname("XSIM_ALLOW_DIR")
      ->type_name("DIR");
  const auto map_path = [&](Text mapping) {
    const std::size_t equals = mapping.find('=');
    if (equals == 0 || equals >= mapping.size() - 1) isa::fail("--map-path: '{}' is not FROM=TO", mapping);
    options.host.mappings.push_back({mapping.substr(0, equals), mapping.substr(equals + 1)});
  };
  add_repeated(app, "--map-path", map_path, "Serve the file or folder that the program calls FROM from TO")
      ->type_name("FROM=TO");
}

void add_reports(CLI::App& app, Options& options) {
  app.option_defaults()->group("Reports");
  app.add_flag("-t,--trace", options.trace, "Print each instruction as it issues");
  app.add_option("--trace-to", options.trace_file, "Write that trace to a file")->type_name("FILE");
  app.add_flag("--enable-fnop-tracing", options.trace_fetch_no_ops, "Show fetch no-ops in the trace");
  app.add_flag("--stats", options.stats, "At the end, print each thread's counts and each link's tokens");
  app.add_option("--json", options.json_file, "Write the outcome and the counts as JSON")->type_name("FILE");
  app.add_flag("--gprof", options.gprof, "Write each function's cycles and calls, for gprof and in the JSON");
  app.add_option("--coverage", options.coverage_file, "Write how often each source line ran, for lcov")
      ->type_name("FILE");
  const auto xscope = [&](Text text) {
    const std::vector<std::string> words = isa::split_words(text, "--xscope");
    if (words.size() != 2 || words[0] != "-offline")
      isa::fail("--xscope: '{}' is not \"-offline FILE\", which is the only mode", text);
    options.xscope_file = words[1];
    options.run.watch_probes = true;
  };
  app.add_option_function<std::string>("--xscope", xscope,
                                       "Write the samples of xSCOPE's probes as a waveform")
      ->type_name("\"-offline FILE\"");
  CLI::Option* html =
      app.add_option("--html", options.html_file, "Draw the run on a web page")->type_name("FILE");
  const auto stretch = [&](Text text) { options.html_cycles = parse_stretch("--html-cycles", text); };
  app.add_option_function<std::string>("--html-cycles", stretch, "Draw only these cycles, in more detail")
      ->type_name("FROM:TO")
      ->needs(html);
  add_number(
      app, "--show-migration", 1, raw(never), [&](std::uint64_t n) { options.shown_migration = n; },
      "Print the Nth migration as the two stacks side by side");
  add_number(
      app, "--show-steal", 1, raw(never), [&](std::uint64_t n) { options.shown_steal = n; },
      "Print the Nth steal of a lazy thread's seed, and what follows from it");
}

void add_checks(CLI::App& app, Options& options) {
  app.option_defaults()->group("Checks");
  add_choice(app, "--stack-check", options.run.stack_check, {"stop", "warn", "off"},
             "What a stack overflow does (default: stop)");
  app.add_flag("--stack-report", options.stack_report, "At the end, print each stack's size, bound and peak");
  app.add_flag("--check-abi", options.run.check_abi,
               "Stop when a function returns with sp or r4 to r10 changed");
  app.add_flag("--check-memory", options.run.check_memory,
               "Stop at an access outside its object, a stale pointer or an uninitialised value");
  CLI::Option* races = app.add_flag("--check-races", options.run.check_races, "Stop at a data race");
  add_repeated(
      app, "--allow-race", [&](Text name) { options.run.shared_variables.push_back(name); },
      "Let threads use this variable in any order")
      ->type_name("NAME")
      ->needs(races);
  add_number(
      app, "--min-spare-words", 0, ~Word{0}, [&](Word n) { options.run.min_spare_words = n; },
      "Fail if a stack comes within fewer words of its end");
  add_number(
      app, "--max-heap", 0, ~Word{0}, [&](Word n) { options.run.max_heap_bytes = n; },
      "Fail if the heap grows past this many bytes");
  app.add_flag(
         "--warn-resources,--warn-links,--warn-stack,--warn-registers,--no-warn-registers,--warn-exceptions")
      ->description("Accepted from XMOS's simulator; they do nothing");
}

void add_devices(CLI::App& app, DeviceOptions& devices) {
  app.option_defaults()->group("Pins");
  const auto add_text = [&](Text name, Text type, Text help, const std::function<void(Text)>& store) {
    return app.add_option_function<std::string>(name, store, help)->type_name(type);
  };
  add_text("--vcd-tracing", "\"ARGS\"", "Write a waveform, as in \"-o run.vcd -tile tile[0] -ports\"",
           [&](Text arguments) { devices.waveform = parse_waveform_options(arguments); });
  const auto add_plugins = [&](const std::vector<std::string>& words) {
    for (std::size_t i = 0; i + 1 < words.size(); i += 2) add_plugin(devices, words[i], words[i + 1]);
  };
  app.add_option_function<std::vector<std::string>>(
         "--plugin,--trace-plugin", add_plugins,
         "Join pins, as in LoopbackPort.dll \"-port tile[0] XS1_PORT_1A 1 0 -port tile[0] XS1_PORT_1B 1 0\"")
      ->type_name("NAME \"ARGS\"")
      ->type_size(2)
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  app.add_option("--stimulus", devices.stimulus, "Drive ports from a VCD file")->type_name("FILE");

  const std::string line = "PORT[,BAUD[,8N1]]";
  CLI::Option* from =
      add_text("--uart", line, "Print what the program sends on this port (default: 115200 baud)",
               [&](Text text) { devices.uart_from_program = parse_uart_options(text); });
  app.add_option("--uart-output", devices.uart_output, "Write it to a file")->type_name("FILE")->needs(from);
  CLI::Option* to = add_text("--uart-input", line, "Send the standard input to this port",
                             [&](Text text) { devices.uart_to_program = parse_uart_options(text); });
  app.add_option("--uart-send", devices.uart_send, "Send this file in its place")
      ->type_name("FILE")
      ->needs(to);
  add_number(
      app, "--uart-gap", 0, 1'000'000, [&](unsigned n) { devices.uart_gap = n; },
      "Idle bits after each byte that is sent (default: 20)")
      ->needs(to);

  app.option_defaults()->group("LEDs and buttons (the XC-1A, the Explorer and the xcore.ai kit)");
  app.add_flag("--play", devices.play,
               "Show its LEDs and speaker in real time, with keys a to d as its buttons");
  app.add_option("--buttons", devices.buttons,
                 "Press buttons from a script, with lines such as '1.5s A 100ms'")
      ->type_name("FILE");
  app.add_option("--board-log", devices.board_log, "Write each change of its LEDs, buttons and speaker")
      ->type_name("FILE");
  app.add_flag("--real-time", devices.real_time, "Run no faster than the chip would")->group("Running");
}

void add_debugging(CLI::App& app, Options& options) {
  app.option_defaults()->group("Debugging");
  app.add_flag("--debug", options.debug, "Stop before the first instruction, and take gdb's commands");
  add_repeated(
      app, "-x,--command", [&](Text file) { options.debug_scripts.push_back(file); },
      "Debug, beginning with the commands in a file")
      ->type_name("FILE");
  app.add_flag("--batch", options.batch, "Quit when those are done")->needs("--command");
  app.add_flag("--dap", options.dap, "Be an editor's debugger, by the Debug Adapter Protocol")
      ->excludes("--command");
}

void add_what_if(CLI::App& app, WhatIf& what_if) {
  app.option_defaults()->group("What if the chip were different");
  add_number(
      app, "--pipeline-depth", 1, Pipeline::max_depth, [&](unsigned n) { what_if.pipeline_depth = n; },
      "Stages in the pipeline (XS1: 4)");
  add_number(
      app, "--threads", 1, max_threads, [&](unsigned n) { what_if.threads = n; },
      "Threads on a tile (XS1: 8)");
  add_number(
      app, "--buffer-words", 2, 15, [&](unsigned n) { what_if.buffer_words = n; },
      "Words in a thread's instruction buffer (XS1: 2)");
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  CLI::App app("Runs a program for XMOS's multithreaded processors, cycle by cycle.", "xsim");
  app.set_version_flag("--version", "xsim " XSIM_VERSION);
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.add_option("program", options.program, "An XE or ELF executable")
      ->type_name("FILE")
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  add_running(app, options);
  add_reports(app, options);
  add_checks(app, options);
  add_devices(app, options.devices);
  app.add_option("--flash", options.flash_file, "Fit a flash chip, whose contents are this file")
      ->type_name("FILE")
      ->group("Pins");
  app.add_flag("--weak-external-drive", options.weak_external_drive,
               "Let the chip overrule a test bench that drives a pin, as it would a resistor")
      ->group("Pins");
  add_debugging(app, options);
  add_what_if(app, options.what_if);

  char** const end = argv + argc;
  char** const args = std::find(argv + 1, end, std::string_view("--args"));
  try {
    app.parse(static_cast<int>(args - argv), argv);
  } catch (const CLI::Success& answered) {
    app.exit(answered);
    return std::nullopt;
  } catch (const CLI::ExtrasError& error) {
    isa::fail("{}; see xsim --help, and put --args before a program that has arguments", error.what());
  } catch (const CLI::ParseError& error) {
    isa::fail("{}; see xsim --help", error.what());
  }

  if (options.dap) {
    if (!options.program.empty() || args != end)
      isa::fail("with --dap, the editor names the program when it launches it");
    options.words.assign(argv, end);
    return options;
  }
  std::vector<std::string>& arguments = options.host.arguments;
  if (!options.program.empty()) arguments.push_back(options.program);
  if (args != end) arguments.insert(arguments.end(), args + 1, end);
  if (arguments.empty()) isa::fail("name a program to run; see xsim --help");
  options.program = arguments.front();
  options.trace |= !options.trace_file.empty();
  options.run.measure_stacks =
      options.stack_report || options.run.min_spare_words || !options.html_file.empty();
  options.debug |= !options.debug_scripts.empty();
  const DeviceOptions& devices = options.devices;
  if (options.debug && (options.gprof || !options.coverage_file.empty()))
    isa::fail("the debugger repeats parts of a run, so --gprof and --coverage would count them twice");
  if (options.debug && !options.flash_file.empty())
    isa::fail("the debugger cannot take a flash back in time, so it does not work with --flash");
  if (options.debug &&
      (devices.play || devices.real_time || (devices.uart_to_program && devices.uart_send.empty()))) {
    isa::fail(
        "the debugger needs a run that it can repeat: use --buttons and --uart-send, and no --play or "
        "--real-time");
  }
  return options;
}

}  // namespace sim
