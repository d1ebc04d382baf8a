#include "toolchain/driver/clang.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "isa/files.hpp"
#include "toolchain/driver/dependencies.hpp"
#include "toolchain/driver/header_names.hpp"

namespace toolchain::driver {
namespace {

// dp and cp offsets reach this far. With more RAM, large objects must be addressed another way.
constexpr isa::Word small_model_reach = 256 << 10;

void append(Arguments& to, const Arguments& more) { to.insert(to.end(), more.begin(), more.end()); }

std::string clang_language(Language language) {
  if (language == Language::assembly_with_cpp) return "assembler-with-cpp";
  if (language == Language::cxx) return "c++";
  if (language == Language::preprocessed_cxx) return "c++-cpp-output";
  return language == Language::preprocessed_c ? "cpp-output" : "c";
}

bool is_cxx(const Input& input) { return clang_language(input.language).starts_with("c++"); }

// The last two make clang say which class each virtual call is on; see corrections/indirect_calls.hpp.
Arguments cxx_flags(const Job& job) {
  Arguments flags{"-fno-exceptions",         "-fuse-cxa-atexit", "-nostdinc++", "-Xclang",
                  "-fwhole-program-vtables", "-Xclang",          "-flto-unit"};
  if (job.options.standard_headers) append(flags, {"-isystem", job.guest_folder + "/include/c++"});
  return flags;
}

// A project gives one list of flags for all its files, and so perhaps a standard for the other language.
Arguments compiler_flags(const Job& job, const Input& input) {
  Arguments flags = job.options.compiler_flags;
  std::erase_if(flags, [&](const std::string& flag) {
    return flag.starts_with("-std=") && (flag.find("++") != flag.npos) != is_cxx(input);
  });
  return flags;
}

// These come before the user's flags, which can therefore override them.
Arguments default_flags(const Job& job) {
  Arguments flags{"--target=xcore",
                  "-fno-crash-diagnostics",
                  "-fno-discard-value-names",  // the map of variables has them
                  "-Qunused-arguments",
                  "-fdebug-default-version=4",
                  "-Wno-unknown-warning-option",
                  "-Wno-atomic-alignment",
                  "-Wno-implicit-const-int-float-conversion",
                  "-Xclang",
                  "-fno-use-init-array",
                  "-fpass-plugin=" + job.guest_folder + "/xcc_corrections.so"};

  // Much firmware is in the C of the 1990s, which XMOS's compiler only warns of.
  if (std::ranges::count(job.options.compiler_flags, "-Werror") == 0) {
    append(flags, {"-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int",
                   "-Wno-error=int-conversion", "-Wno-error=incompatible-function-pointer-types"});
  }

  // clang defines XS1's macro for every xcore, and libraries test it to leave out what later chips need.
  const std::string macro(names_of(job.board.tiles.front().chip.generation).macro);
  append(flags, {"-U__XS1B__", "-D" + macro});
  const isa::Family family = job.board.nodes[job.board.tiles.front().node].family;
  if (family == isa::Family::xs1_l) flags.emplace_back("-D__XS1_L__");
  if (family == isa::Family::xs1_g) flags.emplace_back("-D__XS1_G__");

  // Where there is `ldd`, 64-bit types are aligned for it.
  if (const unsigned bytes = job.chip().stack_alignment; bytes > 4)
    append(flags, {"-Xclang", "-malign-double", fmt::format("-mstack-alignment={}", bytes)});

  // Programs ask for the version of XMOS's tools, and take old paths or give up if it is low.
  append(flags, {"-DXCC_VERSION_YEAR=15", "-DXCC_VERSION_MONTH=3", "-DXCC_VERSION_MAJOR=1503",
                 "-DXCC_VERSION_MINOR=1"});

  // A backtrace should have files and lines without being asked. Assembly for reading is better without them.
  if (job.options.last_stage > Stage::compile) flags.emplace_back("-gline-tables-only");

  const auto is_large = [](const isa::BoardTile& tile) { return tile.chip.ram_size > small_model_reach; };
  if (std::ranges::any_of(job.board.tiles, is_large)) append(flags, {"-Xclang", "-mcmodel=large"});
  if (job.has_rv32_core()) flags.emplace_back("-D__XSIM_RV32__");
  return flags;
}

// clang's own <stdint.h> and <limits.h> must be found before the C library's, which they go on to include.
Arguments standard_header_flags(const Job& job) {
  const std::string headers = job.guest_folder + "/include";
  return {"-isystem", job.temporary.path(), "-isystem", headers, "-idirafter", headers + "/libc"};
}

std::string plugin_flag(const Job& job) { return "-fplugin=" + job.guest_folder + "/xcc_plugin.so"; }

// Gives the files that clang read, which no output may then replace. clang lists them as a rule for make.
Arguments run_clang(const Job& job, const Input& input, const Arguments& action, const Arguments& extra) {
  const Options& options = job.options;
  const std::string rule = job.temporary.path() + "/included.d";
  const bool all = options.system_dependencies || !options.write_dependencies;

  Arguments command = options.wrapper;
  append(command, clang_command(job, input));
  append(command, {all ? "-MD" : "-MMD", "-MT", "output", "-MF", rule});
  append(command, extra);
  append(command, action);
  try {
    run_program(command, options.verbose);
  } catch (const Reported&) {
    note_misspelt_headers(input.path, options.include_folders);
    throw;
  }

  if (!std::filesystem::exists(rule)) return {};  // a source that is already preprocessed has none
  Arguments files = files_in_rule(isa::read_text(rule));
  std::filesystem::remove(rule);
  std::erase_if(files, [&](const std::string& file) { return file.starts_with(job.temporary.path()); });
  for (const std::string& file : files) isa::protect_input(file);
  return files;
}

}  // namespace

Arguments clang_command(const Job& job, const Input& input) {
  Arguments command{XSIM_CLANG};
  append(command, default_flags(job));
  if (input.language == Language::xc) command.emplace_back("-D__XC__");
  append(command, job.options.preprocessor_flags);
  if (is_cxx(input)) append(command, cxx_flags(job));
  if (job.options.standard_headers) append(command, standard_header_flags(job));
  append(command, compiler_flags(job, input));
  append(command, {"-x", clang_language(input.language), input.path});
  return command;
}

Arguments backend_flags(const Job& job) {
  const std::string plugin = job.guest_folder + "/xcc_backend.so";
  Arguments flags{"-fplugin=" + plugin, "-fpass-plugin=" + plugin};
  append(flags, {"-mllvm", fmt::format("-xcc-stack-alignment={}", job.chip().stack_alignment)});
  if (job.chip().dual_issue) append(flags, {"-mllvm", "-xcc-dual-issue"});
  if (job.chip().float_unit) append(flags, {"-mllvm", "-xcc-float-unit"});
  return flags;
}

void preprocess(const Job& job, const Input& input, const std::string& output, const Arguments& extra) {
  const std::string draft = job.temporary.path() + "/preprocessed";
  run_clang(job, input, {"-E", "-o", draft}, extra);
  const isa::Bytes text = isa::read_bytes(draft);
  write_product(output, {reinterpret_cast<const char*>(text.data()), text.size()});
}

Arguments included_files(const Job& job, const Input& input) {
  Arguments action{job.options.system_dependencies ? "-M" : "-MM", "-o", "/dev/null"};
  if (job.options.missing_dependencies) action.emplace_back("-MG");
  return run_clang(job, input, action, {});
}

void compile(const Job& job, const Input& input, const std::string& output, const Arguments& extra) {
  Arguments action = backend_flags(job);
  append(action, {plugin_flag(job), "-S", "-o", output});
  run_clang(job, input, action, extra);
}

void compile_to_ir(const Job& job, const Input& input, const std::string& output, const Arguments& extra) {
  run_clang(job, input,
            {plugin_flag(job), "-fno-vectorize", "-fno-slp-vectorize", "-emit-llvm", "-c", "-o", output},
            extra);
}

}  // namespace toolchain::driver
