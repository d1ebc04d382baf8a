#include "toolchain/driver/job.hpp"

#include <cstdlib>
#include <filesystem>
#include <set>
#include <span>
#include <utility>

#include "isa/board/xn_names.hpp"
#include "isa/board/xscope.hpp"
#include "isa/error.hpp"
#include "isa/files.hpp"
#include "isa/text.hpp"
#include "toolchain/driver/dependencies.hpp"

namespace toolchain::driver {
namespace {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// A project's own description of a board comes before a supplied one of the same name.
std::string find_board_file(const Options& options, const std::string& guest_folder) {
  std::string target = options.target.empty() ? environment("XCC_DEFAULT_TARGET") : options.target;
  if (target.empty() && options.generation) target = names_of(*options.generation).default_target;
  if (target.empty() || isa::has_suffix(target, ".xn")) return target;

  Arguments folders{"."};
  std::set<std::string> seen;
  for (const Input& input : options.inputs) {
    if (seen.insert(folder_of(input.path)).second) folders.push_back(folder_of(input.path));
  }
  folders.insert(folders.end(), options.include_folders.begin(), options.include_folders.end());
  folders.push_back(guest_folder + "/targets");
  return isa::find_target(target, folders);
}

std::string named_after(const Input& input, const std::string& extension) {
  return (input.path == "-" ? "stdin" : stem_of(input.path)) + extension;
}

std::string rule_target(const Options& options, const Input& input) {
  const bool output_is_target = !options.output.empty() && options.last_stage != Stage::preprocess;
  return output_is_target ? options.output : stem_of(input.path) + ".o";
}

}  // namespace

void write_product(const std::string& path, std::string_view text) {
  if (path == "-") {
    fmt::print("{}", text);
  } else {
    isa::write_file(path, text);
  }
}

Job::Job(Options asked)
    : options(std::move(asked)),
      guest_folder(installation_folder() + "/lib/xsim"),
      board_file(find_board_file(options, guest_folder)),
      board(board_file.empty() ? isa::default_board() : isa::read_xn(board_file)) {
  if (const auto found = board.tiles.front().chip.generation; options.generation.value_or(found) != found) {
    isa::fail("-march contradicts the target, which is an {} board", names_of(found).name);
  }
  if (!has_rv32_core() && (options.migration_points || !options.migration_flags.empty()))
    isa::fail("this board has no RV32 core to migrate to; add -target=XS1-RV32");
  for (const Input& input : options.inputs) {
    if (input.language != Language::library) isa::protect_input(input.path);
  }
  const std::string extras =
      board_file.empty() ? "" : isa::platform_extras(isa::read_text(board_file), board_file);
  isa::write_file(temporary.path() + "/platform.h", isa::platform_header(board) + extras);
  std::string macros;
  if (const std::string& file = options.xscope_file; !file.empty())
    macros = isa::probe_macros(isa::read_probes(isa::read_text(file), file));
  isa::write_file(temporary.path() + "/xscope_probes.h", macros);
}

std::string Job::intermediate(const Input& input, const std::string& extension) const {
  std::string name = named_after(input, extension);
  if (!options.save_temps) return temporary.path() + "/" + name;
  if (options.temps_beside_output) name = folder_of(options.output) + "/" + name;
  isa::check_outputs({name}, name.substr(name.rfind('.')));
  return name;
}

std::string Job::product(const Input& input, const std::string& extension) const {
  return options.output.empty() ? named_after(input, extension) : options.output;
}

std::string Job::dependency_file(const Input& input) const {
  if (!options.write_dependencies) return "";
  if (!options.dependency_file.empty()) return options.dependency_file;
  if (options.dependencies_only) return options.output.empty() ? "-" : options.output;
  return without_extension(rule_target(options, input)) + ".d";
}

void Job::write_dependencies(const Input& input, Arguments files) const {
  if (!options.write_dependencies) return;
  if (options.system_dependencies && !board_file.empty()) files.push_back(board_file);
  if (!options.xscope_file.empty()) files.push_back(options.xscope_file);
  Arguments targets = options.dependency_targets;
  if (targets.empty()) targets.push_back(make_word(rule_target(options, input)));
  write_product(dependency_file(input), dependency_rule(targets, files, options.phony_dependencies));
}

Arguments Job::files_read_since(std::size_t first) const {
  Arguments files;
  std::set<std::string_view> seen{"/dev/stdin"};
  for (const std::string& path : std::span(isa::inputs_so_far()).subspan(first)) {
    // Compiling an object again for its versions is a job of its own, whose temporary files have gone.
    const bool is_temporary = path.starts_with(temporary.path()) || !std::filesystem::exists(path);
    if (!is_temporary && seen.insert(path).second) files.push_back(path);
  }
  return files;
}

}  // namespace toolchain::driver
