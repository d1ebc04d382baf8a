#include "sim/cli/xsim.hpp"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "isa/error.hpp"
#include "isa/files.hpp"
#include "sim/cli/console.hpp"
#include "sim/cli/json_report.hpp"
#include "sim/cli/migration_report.hpp"
#include "sim/cli/statistics.hpp"
#include "sim/cli/trace.hpp"
#include "sim/debug/debugger.hpp"
#include "sim/devices/devices.hpp"
#include "sim/page/page.hpp"
#include "sim/run/pace.hpp"

namespace sim {
namespace {

// A mistake here would otherwise show only at the end of a long run, or cost the user the program.
void check_outputs(const std::string& program, const std::vector<std::string>& inputs,
                   const std::vector<std::string>& outputs) {
  namespace fs = std::filesystem;
  std::vector<fs::path> taken{fs::weakly_canonical(program)};
  for (const std::string& output : outputs) {
    if (output.empty() || fs::is_other(fs::status(output))) continue;
    const fs::path path = fs::weakly_canonical(fs::absolute(output));
    std::error_code absent;
    if (fs::equivalent(path, program, absent)) isa::fail("{}: the output would replace the program", output);
    for (const std::string& input : inputs) {
      if (fs::equivalent(path, input, absent)) isa::fail("{}: the output would replace an input", output);
    }
    if (std::ranges::count(taken, path) != 0) isa::fail("{}: it is named for two outputs", output);
    if (fs::is_directory(path)) isa::fail("{}: cannot write: {}", output, std::strerror(EISDIR));
    if (access((fs::exists(path) ? path : path.parent_path()).c_str(), W_OK) != 0) {
      isa::fail("{}: cannot write: {}", output, std::strerror(errno));
    }
    taken.push_back(path);
  }
}

isa::Board changed(isa::Board board, const WhatIf& what_if) {
  for (isa::BoardTile& tile : board.tiles) {
    tile.chip.pipeline_depth = what_if.pipeline_depth.value_or(tile.chip.pipeline_depth);
    tile.chip.threads = what_if.threads.value_or(tile.chip.threads);
    tile.chip.buffer_words = what_if.buffer_words.value_or(tile.chip.buffer_words);
  }
  return board;
}

// A failed check that has a text of its own is the program's last output, and test benches look for it there.
// A terminal shows it in the report.
void print_trap_text(const Run& run, Console& console) {
  const Stop& stop = *run.stop();
  if (!stop.trap || isatty(STDOUT_FILENO) != 0) return;
  if (const auto text = run.tile(stop.tile)->view.program().trap_text(stop.trap->thread.pc))
    console.print(fmt::format("Unhandled exception: {}\n", *text));
}

// These two give the exit status.
int run_to_end(Run& run, Console& console, Devices& devices) {
  Pace pace;
  do {
    pace.advance(run, devices.next_pause());
    devices.attend();
    console.show_progress(run);
    if (caught_signal() != 0) run.interrupt(caught_signal());
  } while (!run.stop());
  devices.finish();
  console.leave_panel();
  print_trap_text(run, console);
  console.on_message(run.stop()->report);
  return run.stop()->status;
}

int debug_run(Run& run, const Options& options, Console& console, Devices& devices) {
  const auto print = [&](const std::string& text) { console.print(text); };
  const bool went_well = debug::debug(run, {options.debug_scripts, options.batch, print});
  const int status = run.stop() ? run.stop()->status : 0;
  run.interrupt(SIGINT);  // for the reports, if the user quit before the end
  devices.finish();
  return went_well ? status : 1;
}

void print_stack_reports(const Run& run, Console& console) {
  for (unsigned index = 0; index < run.tile_count(); ++index) {
    const Run::LoadedTile* tile = run.tile(index);
    if (tile && tile->stacks.meter()) console.print(stack_report(tile->view, *tile->stacks.meter()));
  }
}

void write_page(const Options& options, const Run& run, page::Recording& recording, Console& console) {
  if (options.html_cycles.begin >= run.now()) {
    console.on_message(
        fmt::format("xsim: warning: the page is empty, as the run ended at cycle {}\n", raw(run.now())));
  }
  recording.finish();
  const std::string program = std::filesystem::path(options.program).filename();
  isa::write_file(options.html_file, page::page_text(run, recording, program));
}

}  // namespace

int xsim(const Options& options) {
  const isa::Xe xe = isa::read_executable(options.program);
  const isa::Board board = changed(board_of(xe, options.program), options.what_if);
  std::vector<std::string> outputs = options.devices.output_files();
  outputs.insert(outputs.end(), {options.trace_file, options.json_file, options.html_file});
  check_outputs(options.program, options.devices.input_files(), outputs);

  Host host(options.host);
  Console console;
  std::optional<page::Recording> recording;
  Run run(xe, options.program, board, options.run, [&](const HostRequest& request) {
    console.give_way(request);
    if (recording) recording->before_host_call(request);
    HostReply reply = host.call(request);
    if (caught_signal() != 0) run.simulation().stop();
    return reply;
  });
  run.listen(console);
  Devices devices(run, options.devices,
                  {[&](const std::string& text) { console.print(text); },
                   [&](const std::string& lines) { console.show_panel(lines); }});

  std::optional<Trace> trace;
  if (options.trace)
    console.share_with(trace.emplace(run, options.trace_file, options.trace_fetch_no_ops).file());
  std::optional<JsonReport> json;
  if (!options.json_file.empty()) run.listen(json.emplace());
  if (!options.html_file.empty()) recording.emplace(run, options.html_cycles);
  std::optional<MigrationReport> migration;
  if (options.shown_migration != 0) migration.emplace(run, console, options.shown_migration);

  catch_signals();
  const int status =
      options.debug ? debug_run(run, options, console, devices) : run_to_end(run, console, devices);

  if (migration) migration->finish();
  if (options.stats) console.print(statistics(run));
  if (options.stack_report) print_stack_reports(run, console);
  if (json) isa::write_file(options.json_file, json->text(run));
  if (recording) write_page(options, run, *recording, console);
  if (trace) trace->file().finish();
  if (host.lost_output()) isa::fail("some of the program's output was lost: {}", *host.lost_output());
  return status;
}

}  // namespace sim
