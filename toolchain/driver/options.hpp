// xcc's command line is gcc's, with XMOS's additions. It is not the kind that an option library can read:
// values are joined to their options, order matters, and whole families are passed on to another tool unseen.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/chip.hpp"

namespace toolchain::driver {

using Arguments = std::vector<std::string>;

enum class Language {
  cxx,
  preprocessed_cxx,
  c,
  preprocessed_c,
  xc,
  assembly_with_cpp,
  assembly,
  draft,    // what -fdraft leaves
  object,   // or archive: anything that only the mapper reads
  library,  // -lNAME, with the name as its path
};

struct Input {
  std::string path;  // "-" is the standard input
  Language language;
  bool operator==(const Input&) const = default;
};

// The last stage to run.
enum class Stage { preprocess, compile, assemble, map };

struct Options {
  Stage last_stage = Stage::map;
  std::vector<Input> inputs;
  std::string output;  // empty for the usual name
  bool output_precedes_input = false;

  std::string target;  // a board's name, or the path of an XN file
  std::optional<isa::Generation> generation;
  std::string xscope_file;
  Arguments include_folders;
  Arguments library_folders;

  Arguments preprocessor_flags;  // -D, -I, -include...
  Arguments compiler_flags;      // -O, -g, -W, -f, -std...
  Arguments mapper_flags;        // what followed -Xmapper and -Wl,
  Arguments wrapper;             // a command to run clang under

  std::optional<bool> dual_issue;  // -mdual-issue and -mno-dual-issue
  bool draft_only = false;         // stop before the second half of the code generator
  bool keeps_source = false;       // see kept_source.hpp

  bool migration_points = false;
  Arguments migration_flags;  // for xmigrate

  bool write_dependencies = false;    // -M, -MM, -MD and -MMD
  bool dependencies_only = false;     // -M and -MM
  bool system_dependencies = false;   // -M and -MD
  bool phony_dependencies = false;    // -MP
  bool missing_dependencies = false;  // -MG
  std::string dependency_file;        // -MF
  Arguments dependency_targets;       // -MT and -MQ

  bool syntax_only = false;
  bool standard_headers = true;
  bool standard_libraries = true;
  bool start_files = true;
  bool save_temps = false;
  bool temps_beside_output = false;
  bool report = false;
  bool verbose = false;
  bool analysis_only = false;  // -pre-compilation-analysis
  bool show_machine = false;
  bool show_help = false;
  bool show_version = false;
};

// Throws isa::Error if an option is unknown, or the options contradict each other.
Options parse_options(std::span<const std::string> arguments);

std::string_view usage();

}  // namespace toolchain::driver
