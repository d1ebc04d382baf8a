// The record's arguments are all strings: the version of this format, the source's path, its text, and then
// the flags.
#include "toolchain/driver/kept_source.hpp"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "isa/error.hpp"
#include "toolchain/driver/translate.hpp"
#include "toolchain/object/versions.hpp"

namespace toolchain::driver {
namespace {

constexpr std::string_view format_version = "1";
constexpr std::string_view folder_flag = "-fdebug-compilation-dir=";

// An object may be a stranger's, so its flags cannot name a plug-in or a file.
bool is_code_flag(std::string_view flag) {
  if (flag.starts_with("-mcmodel=") || flag.starts_with(folder_flag)) return true;
  if (flag == "-mdual-issue" || flag == "-mno-dual-issue") return true;
  const std::size_t equals = flag.find('=');
  if (equals != flag.npos && flag.find_first_not_of("0123456789", equals + 1) != flag.npos) return false;
  return flag.starts_with("-O") || flag.starts_with("-g") ||
         (flag.starts_with("-f") && flag != "-fdraft" && flag != "-fsyntax-only");
}

Arguments code_flags(const Options& options) {
  Arguments flags;
  for (std::size_t i = 0; i < options.compiler_flags.size(); ++i) {
    const std::string& flag = options.compiler_flags[i];
    const std::string before = i == 0 ? "" : options.compiler_flags[i - 1];
    const bool is_passed_on = (before == "-Xclang" && !flag.starts_with("-mcmodel=")) || before == "-mllvm";
    if (!is_passed_on && is_code_flag(flag)) flags.push_back(flag);
  }
  if (options.dual_issue) flags.emplace_back(*options.dual_issue ? "-mdual-issue" : "-mno-dual-issue");
  return flags;
}

// The line markers name files as the debug information does, and not by a temporary folder that differs from
// one run to the next.
std::string with_lasting_paths(const Job& job, const std::string& preprocessed) {
  Arguments maps = job.options.compiler_flags;
  maps.push_back(fmt::format("-ffile-prefix-map={}/=", job.temporary.path()));
  std::istringstream lines(preprocessed);
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t path = line.starts_with("# ") ? line.find('"') + 1 : 0;
    text += (path == 0 ? line : line.substr(0, path) + mapped_path(line.substr(path), maps)) + '\n';
  }
  return text;
}

}  // namespace

void keep_source(const Job& job, const Input& source, const std::string& preprocessed, Object& object) {
  const Arguments& flags = job.options.compiler_flags;
  Record record{
      std::string(xc_source_record),
      {std::string(format_version), mapped_path(source.path, flags), with_lasting_paths(job, preprocessed),
       std::string(folder_flag) + mapped_path(std::filesystem::current_path(), flags)}};
  for (std::string& flag : code_flags(job.options)) record.arguments.emplace_back(std::move(flag));
  object.records.push_back(std::move(record));
}

Object without_source(Object object) {
  std::erase_if(object.records, [](const Record& record) { return record.directive == xc_source_record; });
  return object;
}

void compile_again(const Job& link, const std::string& name, Object& object, const xc::Callers& callers) {
  const auto record = std::ranges::find(object.records, xc_source_record, &Record::directive);
  if (record == object.records.end()) return;
  Arguments kept;
  for (const Record::Argument& argument : record->arguments) {
    if (const auto* text = std::get_if<std::string>(&argument)) kept.push_back(*text);
  }
  if (kept.size() < 3 || kept[0] != format_version ||
      !std::all_of(kept.begin() + 3, kept.end(), is_code_flag))
    isa::fail("{}: the XC source in it is corrupt, or from a later version of xcc; compile it again", name);

  Options options = parse_options(std::span(kept).subspan(3));
  options.compiler_flags.emplace_back("-w");  // the warnings have been given
  options.verbose = link.options.verbose;
  options.save_temps = link.options.save_temps;
  options.temps_beside_output = link.options.temps_beside_output;
  options.output = link.options.output;
  // A struct is laid out as it was for the chip that the object was made for.
  options.generation = object.generation;
  options.target = object.generation == link.chip().generation ? link.board_file
                                                               : names_of(object.generation).default_target;
  const Input source{without_extension(kept[1]) + ".versions.xc", Language::xc};
  Object made = xc_to_object(Job(std::move(options)), source, kept[2], callers);
  made.records.push_back(std::move(*record));
  object = std::move(made);
}

}  // namespace toolchain::driver
