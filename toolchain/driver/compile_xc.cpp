#include "toolchain/driver/compile_xc.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "isa/files.hpp"
#include "isa/xcore/instruction.hpp"
#include "toolchain/driver/clang.hpp"
#include "toolchain/xc/xc.hpp"

namespace toolchain::driver {
namespace {

xc::Options front_end_options(const Job& job) {
  xc::Options options{
      .stack_alignment = job.chip().stack_alignment,
      .has_gettime = isa::encode(job.chip().generation, {.op = isa::Op::gettime}).has_value()};
  for (const std::string& flag : job.options.compiler_flags) {
    if (flag.starts_with("-O")) options.optimize = flag != "-O0";
    if (flag == "-Werror" || flag == "-Wno-error") options.warnings_are_errors = flag == "-Werror";
    options.all_warnings |= flag == "-Wall";
    options.no_warnings |= flag == "-w";
  }
  return options;
}

// The front end gives the warnings, but for those that take a knowledge of the C library.
Arguments clang_warnings(const Arguments& flags) {
  const auto has = [&](const char* flag) { return std::ranges::count(flags, flag) > 0; };
  if (!has("-Wall") || has("-Wno-format")) return {"-w"};
  return {"-Wno-everything", "-Wformat", "-Wno-format-security", "-Wno-format-zero-length"};
}

// The front end takes a no-break space as a space. The preprocessor does not, and complains of what it cannot
// show.
void note_no_break_spaces(const std::string& path) {
  std::istringstream text(isa::read_text(path));
  int number = 1;
  for (std::string line; std::getline(text, line); ++number) {
    const std::string code = line.substr(0, std::min(line.find("//"), line.find("/*")));
    if (code.find('#') != std::string::npos && code.find("\u00a0") != std::string::npos)
      fmt::print(stderr, "{}:{}: note: this directive has a no-break space; type a plain space instead\n",
                 path, number);
  }
}

}  // namespace

std::string preprocessed_xc(const Job& job, const Input& source) {
  const std::string preprocessed = job.intermediate(source, ".xi");
  try {
    preprocess(job, source, preprocessed);
  } catch (const Reported&) {
    if (source.path != "-") note_no_break_spaces(source.path);
    throw;
  }
  return isa::read_text(preprocessed);
}

std::string xc_to_draft(const Job& job, const Input& source, const std::string& preprocessed,
                        const xc::Callers& callers) {
  xc::Options options = front_end_options(job);
  options.callers = callers;
  options.explains_versions = job.options.verbose;
  const xc::Translation translation = xc::translate(preprocessed, options);
  fmt::print(stderr, "{}", translation.messages);
  if (!translation.ok) throw Reported();

  const Input c{job.intermediate(source, ".i"), Language::preprocessed_c};
  isa::write_file(c.path, translation.c);

  // In XC, integers wrap round, any type may be reinterpreted as another, and a thread may loop for ever. All
  // that is left for clang to object to is the user's inline assembly and format strings, and only their
  // lines are XC's.
  const std::string output = job.temporary.path() + "/compiled.s";
  Arguments command = clang_command(job, c);
  command.insert(command.end(), {"-std=gnu11", "-fwrapv", "-fno-strict-aliasing", "-fno-finite-loops",
                                 "-fbracket-depth=4096", "-gno-column-info", "-fno-show-column",
                                 "-fno-caret-diagnostics", "-S", "-o", output});
  command.push_back("-fplugin=" + job.guest_folder + "/xcc_plugin.so");  // which follows function pointers
  for (const std::string& flag : backend_flags(job)) command.push_back(flag);
  for (const std::string& flag : clang_warnings(job.options.compiler_flags)) command.push_back(flag);
  for (const std::string& name : translation.variables) command.push_back("-fno-builtin-" + name);
  run_program(command, job.options.verbose);
  return isa::read_text(output);
}

}  // namespace toolchain::driver
