#include "toolchain/driver/translate.hpp"

#include <ranges>

#include "isa/error.hpp"
#include "isa/files.hpp"
#include "isa/text.hpp"
#include "toolchain/assembler/assembler.hpp"
#include "toolchain/codegen/codegen.hpp"
#include "toolchain/driver/clang.hpp"
#include "toolchain/driver/compile_xc.hpp"
#include "toolchain/driver/kept_source.hpp"
#include "toolchain/driver/two_cores.hpp"
#include "toolchain/object/versions.hpp"

namespace toolchain::driver {
namespace {

std::string c_to_draft(const Job& job, const Input& source) {
  if (job.options.save_temps && source.language == Language::c) {
    preprocess(job, source, job.intermediate(source, ".i"), {"-w"});
  }
  const std::string output = job.temporary.path() + "/compiled.s";
  compile(job, source, output);
  return isa::read_text(output);
}

std::string finished(const Job& job, const Input& source, std::string draft) {
  if (job.options.draft_only) return draft;
  using enum codegen::Goal;
  codegen::Settings settings{.chip = job.chip(), .dual_issue = job.options.dual_issue};
  for (const std::string& flag : job.options.compiler_flags) {
    if (flag.starts_with("-O"))
      settings.goal = flag == "-O0" ? debugging : flag == "-Oz" ? least_size : flag == "-Os" ? size : speed;
  }
  settings.keep_idle_branches = settings.goal == debugging && source.language != Language::xc;
  try {
    return codegen::finish(draft, settings);
  } catch (const isa::Error& error) {
    isa::fail("{}: {}", source.path, error.what());
  }
}

std::string preprocessed_assembly(const Job& job, const Input& source) {
  const std::string output = job.temporary.path() + "/preprocessed.s";
  preprocess(job, source, output);
  return isa::read_text(output);
}

bool is_hand_written(const Input& source) {
  return source.language == Language::assembly || source.language == Language::assembly_with_cpp;
}

// clang does this for C, and leaves it to the assembler for assembly.
void map_prefixes(Object& object, const Arguments& flags) {
  for (std::string& source : object.sources) source = mapped_path(source, flags);
  for (auto& [number, file] : object.line_files) {
    file.directory = mapped_path(file.directory, flags);
    file.name = mapped_path(file.name, flags);
  }
}

Object assembled(const Job& job, const Input& source, const std::string& text) {
  // Messages about a compiler's output can name a file only if the user has kept one.
  std::string name = is_hand_written(source) ? source.path : source.path + " (as assembly)";
  if (job.options.save_temps && source.language != Language::assembly) {
    name = job.intermediate(source, ".s");
    isa::write_file(name, text);
  }

  AssemblerOptions options{.generation = job.board.tiles.front().chip.generation,
                           .include_directories = job.options.include_folders,
                           .line_info = is_hand_written(source)};
  try {
    Object object = assemble(text, name, options);
    if (is_hand_written(source) || source.language == Language::draft)
      map_prefixes(object, job.options.compiler_flags);
    return object;
  } catch (const isa::Error& messages) {
    fmt::print(stderr, "{}\n", isa::printable(messages.what(), "\n\t"));
    throw Reported();
  }
}

}  // namespace

std::string mapped_path(std::string path, const Arguments& flags) {
  for (const std::string& flag : std::views::reverse(flags)) {
    if (!flag.starts_with("-ffile-prefix-map=") && !flag.starts_with("-fdebug-prefix-map=")) continue;
    const std::string rule = flag.substr(flag.find('=') + 1);
    const std::size_t equals = rule.find('=');
    if (equals != std::string::npos && path.starts_with(rule.substr(0, equals)))
      return path.replace(0, equals, rule.substr(equals + 1));
  }
  return path;
}

std::string to_assembly(const Job& job, const Input& source) {
  switch (source.language) {
    case Language::cxx:
    case Language::preprocessed_cxx:
    case Language::c:
    case Language::preprocessed_c: return finished(job, source, c_to_draft(job, source));
    case Language::xc: return finished(job, source, xc_to_draft(job, source, preprocessed_xc(job, source)));
    case Language::draft: return finished(job, source, isa::read_text(source.path));
    case Language::assembly_with_cpp: return preprocessed_assembly(job, source);
    case Language::assembly: return isa::read_text(source.path == "-" ? "/dev/stdin" : source.path);
    default: isa::fail("{}: this is not a source that xcc can translate", source.path);
  }
}

Object to_object(const Job& job, const Input& source) {
  if (job.has_rv32_core() && source.language <= Language::preprocessed_c)
    return c_to_ir_object(job, source, mapped_path(source.path, job.options.compiler_flags));
  if (source.language != Language::xc) return assembled(job, source, to_assembly(job, source));
  const std::string preprocessed = preprocessed_xc(job, source);
  Object object = xc_to_object(job, source, preprocessed, {});
  const bool is_linked_now = job.options.last_stage == Stage::map;
  if ((is_linked_now || job.options.keeps_source) && offers_versions(object))
    keep_source(job, source, preprocessed, object);
  return object;
}

Object xc_to_object(const Job& job, const Input& source, const std::string& preprocessed,
                    const xc::Callers& callers) {
  return assembled(job, source, finished(job, source, xc_to_draft(job, source, preprocessed, callers)));
}

}  // namespace toolchain::driver
