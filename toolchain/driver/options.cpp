#include "toolchain/driver/options.hpp"

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <map>
#include <optional>

#include "isa/chip.hpp"
#include "isa/error.hpp"
#include "isa/files.hpp"
#include "isa/text.hpp"
#include "toolchain/driver/dependencies.hpp"
#include "toolchain/driver/response_files.hpp"

namespace toolchain::driver {
namespace {

using Names = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view text, Names names) { return std::ranges::find(names, text) != names.end(); }

bool starts_with_one_of(std::string_view text, Names prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

void append_split(Arguments& to, std::string_view list) {
  for (std::size_t comma = 0; comma != std::string_view::npos; list.remove_prefix(comma + 1)) {
    comma = list.find(',');
    to.emplace_back(list.substr(0, comma));
  }
}

// The N of "-option=N".
std::uint32_t number_in(const std::string& option, std::uint32_t least, std::uint32_t most) {
  std::uint32_t number = 0;
  const char* const end = option.data() + option.size();
  const bool is_number = std::from_chars(&option[option.find('=') + 1], end, number).ptr == end;
  if (!is_number || number < least || number > most)
    isa::fail("{}: give a whole number from {} to {}", option, least, most);
  return number;
}

bool is_header(const std::string& path) {
  return isa::has_suffix(path, ".h") || isa::has_suffix(path, ".hpp");
}

Language language_of_file(const std::string& path) {
  if (path.ends_with(".c")) return Language::c;
  if (path.ends_with(".i")) return Language::preprocessed_c;
  if (isa::has_suffix(path, ".xc")) return Language::xc;
  if (path.ends_with(".S")) return Language::assembly_with_cpp;
  if (path.ends_with(".s")) return Language::assembly;
  if (path.ends_with(".draft")) return Language::draft;
  if (path == "-") isa::fail("say with -x which language the standard input is in");
  if (path.ends_with(".C")) return Language::cxx;
  if (path.ends_with(".ii")) return Language::preprocessed_cxx;
  for (const std::string_view suffix : {".cpp", ".cc", ".cxx", ".c++"}) {
    if (isa::has_suffix(path, suffix)) return Language::cxx;
  }
  return Language::object;
}

std::optional<Language> language_named(const std::string& name) {
  const std::map<std::string, std::optional<Language>> languages{
      {"c", Language::c},
      {"cpp-output", Language::preprocessed_c},
      {"c++", Language::cxx},
      {"c++-cpp-output", Language::preprocessed_cxx},
      {"xc", Language::xc},
      {"assembler-with-cpp", Language::assembly_with_cpp},
      {"assembler", Language::assembly},
      {"none", std::nullopt}};
  if (!languages.contains(name)) {
    isa::fail("-x {}: the languages are c, c++, xc, assembler, assembler-with-cpp, cpp-output and none",
              name);
  }
  return languages.at(name);
}

isa::Generation architecture_named(const std::string& name) {
  if (const auto generation = isa::generation_named(name)) return *generation;
  isa::fail("-march={}: the architectures are xs1b, xs2a and xs3a", name);
}

// Each `read_` function takes the current argument if it is of its kind, and says whether it was.
class Parser {
 public:
  explicit Parser(std::span<const std::string> arguments) : rest_(arguments) {}

  Options parse() {
    while (!rest_.empty()) {
      argument_ = take();
      const bool known = read_input() || read_switch() || read_xcommon_option() || read_vendor_option() ||
                         read_mapper_option() || read_migration_option() || read_preprocessor_option() ||
                         read_compiler_option() || read_driver_option();
      if (!known) isa::fail("unknown option '{}'; see xcc --help", argument_);
    }
    if (!board_file_.empty()) options_.target = board_file_;
    return options_;
  }

 private:
  std::string take() {
    if (rest_.empty()) isa::fail("{} needs a value after it", argument_);
    const std::string& next = rest_.front();
    rest_ = rest_.subspan(1);
    return next;
  }

  // The value of `-Xvalue` or `-X value`.
  std::optional<std::string> value_of(std::string_view option) {
    if (!argument_.starts_with(option)) return std::nullopt;
    return argument_ == option ? take() : argument_.substr(option.size());
  }

  void stop_after(Stage stage) { options_.last_stage = std::min(options_.last_stage, stage); }

  bool read_input() {
    if (argument_.starts_with('-') && argument_ != "-") return false;
    options_.output_precedes_input = !options_.output.empty();
    if (isa::has_suffix(argument_, ".xn")) {
      if (!board_file_.empty() && board_file_ != argument_) {
        isa::fail("{} and {} both describe the board; give one", board_file_, argument_);
      }
      board_file_ = argument_;
    } else if (isa::has_suffix(argument_, ".xscope")) {
      // XCommon CMake passes every such file in a project, and so any copies too.
      if (!options_.xscope_file.empty() && isa::read_text(options_.xscope_file) != isa::read_text(argument_))
        isa::fail("{} and {} both describe the probes; give one", options_.xscope_file, argument_);
      options_.xscope_file = argument_;
    } else if (!language_ && is_header(argument_)) {
      // Makefiles for XMOS's tools say `xcc src/*`.
      fmt::print(stderr, "xcc: note: {} is skipped; a header is compiled by the sources that include it\n",
                 argument_);
    } else {
      options_.inputs.push_back({argument_, language_ ? *language_ : language_of_file(argument_)});
    }
    return true;
  }

  bool read_switch() {
    const auto is = [&](Names names) { return is_one_of(argument_, names); };
    if (is({"-E"})) {
      stop_after(Stage::preprocess);
    } else if (is({"-S"})) {
      stop_after(Stage::compile);
    } else if (is({"-fsyntax-only"})) {
      stop_after(Stage::compile);
      options_.syntax_only = true;
    } else if (is({"-fdraft"})) {
      stop_after(Stage::compile);
      options_.draft_only = true;
    } else if (is({"-fkeep-source"})) {
      options_.keeps_source = true;
    } else if (is({"-c"})) {
      stop_after(Stage::assemble);
    } else if (is({"-nostdlib", "-nostartfiles", "-nodefaultlibs"})) {
      options_.start_files &= is({"-nodefaultlibs"});
      options_.standard_libraries &= is({"-nostartfiles"});
    } else if (is({"-nostdinc", "-nostdlibinc"})) {
      options_.standard_headers = false;
      options_.preprocessor_flags.push_back(argument_);
    } else if (is({"-save-temps", "--save-temps", "-save-temps=obj"})) {
      options_.save_temps = true;
      options_.temps_beside_output = argument_.ends_with("=obj");
    } else if (is({"-v", "--verbose"})) {
      options_.verbose = true;
    } else if (is({"-h", "--help"})) {
      options_.show_help = true;
    } else if (is({"--version"})) {
      options_.show_version = true;
    } else {
      // Objects hold instructions, and clang's -flto would put its own code in their place.
      return is({"-pipe", "-static", "-flto"}) || argument_.starts_with("-flto=");
    }
    return true;
  }

  // What XCommon CMake asks of XMOS's compiler. What that learns beforehand, ours learns as it links.
  bool read_xcommon_option() {
    if (argument_ == "-dumpmachine") {
      options_.show_machine = true;
    } else if (argument_ == "-pre-compilation-analysis") {
      options_.analysis_only = true;
    } else if (argument_ == "-Xcompiler-xc") {
      options_.keeps_source |= take() == "-analysis";
    } else {
      return argument_ == "-fasm-linenum";
    }
    return true;
  }

  bool read_vendor_option() {
    if (argument_ == "-report") {
      options_.report = true;
    } else if (const auto joined = value_of("-target=")) {
      options_.target = *joined;
    } else if (argument_ == "-target") {
      options_.target = take();
    } else if (const auto name = value_of("-march=")) {
      options_.generation = architecture_named(*name);
    } else if (argument_ == "-Xassembler") {
      // The assembler never reorders instructions.
      if (const std::string flag = take(); flag != "-fschedule")
        isa::fail("the assembler has no option '{}'", flag);
    } else if (is_one_of(argument_, {"-mdual-issue", "-mno-dual-issue"})) {
      options_.dual_issue = argument_ == "-mdual-issue";
    } else if (argument_ == "-fcomment-asm") {
      options_.compiler_flags.emplace_back("-fverbose-asm");
    } else {
      // Dual-issue code is always scheduled, and arguments need no buffer.
      return starts_with_one_of(argument_, {"-fcmdline-buffer-bytes=", "-fxscope", "-foverlay"}) ||
             is_one_of(argument_, {"-fschedule", "-fno-schedule", "-fsubword-select", "-fllvm",
                                   "-falways-inline", "-fxta-info", "-fno-xta-info"});
    }
    return true;
  }

  bool read_migration_option() {
    Arguments& flags = options_.migration_flags;
    if (argument_ == "-fmigration-points") {
      options_.migration_points = true;
    } else if (is_one_of(argument_, {"-fmigrate=eager", "-fmigrate=on-demand"})) {
      flags.emplace_back(argument_ == "-fmigrate=eager" ? "--on-demand=false" : "--on-demand");
    } else if (argument_ == "-fmigrate-stress") {
      flags.push_back(fmt::format("--stress={}", UINT32_MAX));
    } else if (argument_.starts_with("-fmigrate-stress=")) {
      flags.push_back(fmt::format("--stress={}", number_in(argument_, 1, UINT32_MAX)));
    } else if (argument_.starts_with("-fmigrate-stack=")) {
      flags.push_back(fmt::format("--stack={}", number_in(argument_, 256, 64 << 20) / 16 * 16));
    } else if (argument_.starts_with("-fmigrat")) {
      isa::fail("unknown option '{}'; see xcc --help", argument_);
    } else {
      return false;
    }
    return true;
  }

  bool read_mapper_option() {
    if (is_one_of(argument_, {"-Xmapper", "-Xlinker"})) {
      options_.mapper_flags.push_back(take());
    } else if (starts_with_one_of(argument_, {"-report-json=", "--min-spare-words=", "--max-heap="})) {
      options_.mapper_flags.push_back(argument_);
    } else if (starts_with_one_of(argument_, {"-Wm,", "-Wl,"})) {
      append_split(options_.mapper_flags, std::string_view(argument_).substr(4));
    } else if (const auto folder = value_of("-L")) {
      options_.library_folders.push_back(*folder);
    } else if (const auto library = value_of("-l")) {
      // Ours of these are always searched.
      if (!is_one_of(*library, {"xscope", "xcore", "flash", "quadflash", "otp", "otp3"}))
        options_.inputs.push_back({*library, Language::library});
    } else {
      return false;
    }
    return true;
  }

  bool read_dependency_option() {
    if (is_one_of(argument_, {"-M", "-MM", "-MD", "-MMD"})) {
      options_.write_dependencies = true;
      options_.system_dependencies = !argument_.starts_with("-MM");
      options_.dependencies_only |= !argument_.ends_with('D');
      if (options_.dependencies_only) stop_after(Stage::preprocess);
    } else if (argument_ == "-MP") {
      options_.phony_dependencies = true;
    } else if (argument_ == "-MG") {
      options_.missing_dependencies = true;
    } else if (const auto file = value_of("-MF")) {
      options_.dependency_file = *file;
    } else if (const auto target = value_of("-MT")) {
      options_.dependency_targets.push_back(*target);
    } else if (const auto path = value_of("-MQ")) {
      options_.dependency_targets.push_back(make_word(*path));
    } else {
      return false;
    }
    return true;
  }

  bool read_preprocessor_option() {
    Arguments& flags = options_.preprocessor_flags;
    for (const char* option :
         {"-D", "-U", "-I", "-include", "-imacros", "-isystem", "-iquote", "-idirafter"}) {
      if (const auto value = value_of(option)) {
        flags.insert(flags.end(), {option, *value});
        if (argument_.starts_with("-I")) options_.include_folders.push_back(*value);
        return true;
      }
    }
    if (!is_one_of(argument_, {"-P", "-C", "-CC", "-H", "-dM", "-dD", "-undef"}))
      return read_dependency_option();
    flags.push_back(argument_);
    return true;
  }

  bool read_compiler_option() {
    Arguments& flags = options_.compiler_flags;
    if (is_one_of(argument_, {"-Xclang", "-mllvm"})) {
      flags.insert(flags.end(), {argument_, take()});
      return true;
    }
    if (argument_ == "-fcxx-exceptions" || argument_ == "-fexceptions")
      isa::fail("{}: exceptions are not supported", argument_);
    if (argument_.starts_with("-mcmodel=")) flags.emplace_back("-Xclang");  // clang's driver would refuse it
    if (!starts_with_one_of(argument_, {"-O", "-g", "-W", "-f", "-std=", "-pedantic", "-mcmodel="}) &&
        !is_one_of(argument_, {"-w", "-ansi"})) {
      return false;
    }
    flags.push_back(argument_);
    return true;
  }

  bool read_driver_option() {
    if (argument_ == "-wrapper") {
      append_split(options_.wrapper, take());
    } else if (const auto output = value_of("-o")) {
      options_.output = *output;
    } else if (const auto name = value_of("-x")) {
      language_ = language_named(*name);
    } else {
      return false;
    }
    return true;
  }

  std::span<const std::string> rest_;
  std::string argument_;
  std::optional<Language> language_;
  std::string board_file_;
  Options options_;
};

}  // namespace

Options parse_options(std::span<const std::string> arguments) {
  Options options = Parser(expand_response_files(arguments)).parse();
  // CMake learns a compiler's name from this file, and an object serves it as well as an executable. Test
  // suites run every .xe below their folder, so they must not find one there.
  if (options.inputs.size() == 1 && options.inputs[0].path.starts_with("CMakeC") && options.output.empty() &&
      options.inputs[0].path.find("CompilerId.") != std::string::npos)
    options.last_stage = std::min(options.last_stage, Stage::assemble);
  const auto sources = std::ranges::count_if(
      options.inputs, [](const Input& input) { return input.language < Language::object; });
  if (options.last_stage != Stage::map && !options.output.empty() && sources > 1) {
    isa::fail("-o names one file, but with -c, -S or -E each of the {} sources makes its own", sources);
  }
  // `xcc -o main.c util.c` is a slip that would cost the user a source.
  const auto is_named = [&](std::string_view ending) { return options.output.ends_with(ending); };
  if (options.last_stage >= Stage::assemble &&
      std::ranges::any_of(Names{".c", ".cpp", ".cc", ".hpp", ".xc", ".h", ".S", ".s", ".xn"}, is_named)) {
    isa::fail("{}: this is the name of a source, and the output would replace it", options.output);
  }
  return options;
}

std::string_view usage() {
  return R"(usage: xcc [OPTION...] FILE...
Builds an XE executable from C (.c), C++ (.cpp), XC (.xc), assembly (.S, .s), objects (.o) and archives (.a).

  -o FILE             write the output there (default a.xe)
  -E, -S, -c          stop after preprocessing, compiling or assembling
  -target=NAME        build for that board, or for the one in a .xn FILE (default: one XS1-L tile)
  -march=xs2a         with no target, build for XCORE-200-EXPLORER
  -march=xs3a         with no target, build for XCORE-AI-EXPLORER
  FILE.xscope         name the xSCOPE probes, when compiling and when linking
  -dumpmachine        print the target's architecture, such as xs2a
  @FILE               read more arguments from the file
  -O0 -O1 -O2 -O3 -Os optimise
  -mdual-issue, -mno-dual-issue
                      on XS2 and XS3, use bundles in every function or in none (default: where they pay)
  -g, -g0             full debug information, or none (default: files and lines)
  -D NAME[=VALUE], -U NAME, -I FOLDER, -include FILE
                      as for any C preprocessor
  -W..., -f..., -std=...
                      passed to clang
  -MMD, -MP, -MF FILE, -MT TARGET
                      write dependencies for make
  -x LANGUAGE         the files that follow are c, c++, xc, assembler or assembler-with-cpp
  -L FOLDER, -l NAME  link with libNAME.a
  -nostartfiles       leave out the start-up code; -nostdlib leaves out the libraries too
  -report             print the threads, timers, channel ends, memory and stacks used
  -report-json=FILE   write that report as JSON
  --min-spare-words=N, --max-heap=BYTES
                      fail unless RAM has room for this much more stack, and this much heap
  -Xmapper ARGUMENT   passed to the mapper, as in -Xmapper --map -Xmapper FILE
  -fkeep-source       keep XC source in an object, to compile it for the `static const` arguments of other files
  -save-temps         keep the .i, .s and .o files, in the working directory
  -v                  print each command
  --version, --help

With -target=XS1-RV32, where a thread can migrate to a RISC-V core:
  -fmigration-points  let a request move the thread at any function entry or loop
  -fmigrate=eager, -fmigrate=on-demand
                      rewrite the whole stack at once (default), or each frame when it is returned into
  -fmigrate-stack=N   bytes in each half of a stack, and in the data stack (default 131072)
  -fmigrate-stress[=N]
                      move at every migration point, or the first N, and poison what is left behind
)";
}

}  // namespace toolchain::driver
