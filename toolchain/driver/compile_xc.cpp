#include "toolchain/driver/compile_xc.hpp"

#include <fmt/core.h>

#include "isa/files.hpp"
#include "toolchain/driver/clang.hpp"
#include "toolchain/xc/xc.hpp"

namespace toolchain::driver {
namespace {

xc::Options front_end_options(const Arguments& flags) {
  xc::Options options;
  for (const std::string& flag : flags) {
    if (flag.starts_with("-O")) options.optimize = flag != "-O0";
    if (flag == "-Werror" || flag == "-Wno-error") options.warnings_are_errors = flag == "-Werror";
    options.all_warnings |= flag == "-Wall";
    options.no_warnings |= flag == "-w";
  }
  return options;
}

}  // namespace

std::string xc_to_assembly(const Job& job, const Input& source) {
  const std::string preprocessed = job.intermediate(source, ".xi");
  preprocess(job, source, preprocessed);
  const xc::Translation translation =
      xc::translate(isa::read_text(preprocessed), front_end_options(job.options.compiler_flags));
  fmt::print(stderr, "{}", translation.messages);
  if (!translation.ok) throw Reported();

  const Input c{job.intermediate(source, ".i"), Language::preprocessed_c};
  isa::write_file(c.path, translation.c);

  // In XC, integers wrap round, any type may be reinterpreted as another, and a thread may loop for ever. All
  // that is left for clang to object to is the user's inline assembly, and only its line is XC's.
  const std::string output = job.temporary.path() + "/compiled.s";
  Arguments command = clang_command(job, c);
  command.insert(command.end(), {"-std=gnu11", "-w", "-fwrapv", "-fno-strict-aliasing", "-fno-finite-loops",
                                 "-fbracket-depth=4096", "-gno-column-info", "-fno-show-column",
                                 "-fno-caret-diagnostics", "-S", "-o", output});
  run_program(command, job.options.verbose);
  return isa::read_text(output);
}

}  // namespace toolchain::driver
