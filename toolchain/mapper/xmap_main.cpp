// xmap: links objects and archives into an executable. It adds no start-up code or library of its own.
#include <filesystem>

#include "isa/error.hpp"
#include "toolchain/mapper/mapper.hpp"

namespace {

namespace fs = std::filesystem;
namespace mapper = toolchain::mapper;

constexpr std::string_view usage = R"(usage: xmap [OPTION]... FILE...
Links objects and archives. xcc does the same, and adds the start-up code and the C library.
  -o FILE              the executable to write; by default a.xe
  -target=NAME         the board, by its name or as an .xn file; by default one XS1-L tile
  -L DIR, -lNAME       link with libNAME.a from such a folder
  --entry SYMBOL       where thread 0 starts; by default _start
  -u SYMBOL            keep this though nothing uses it
  --report             print the threads, timers, channel ends, memory and stacks that are used
  --map FILE           write the memory map
  --no-resource-check  link even if the program may take too many threads, timers or channel ends
  --help, --version
)";

struct Request {
  mapper::Options options;
  std::string target;
  std::vector<std::string> files;  // and -lNAME
  std::vector<std::string> folders;
};

[[noreturn]] void answer(std::string_view text) {
  fmt::print("{}", text);
  std::exit(0);
}

Request parse(std::span<const std::string> arguments) {
  const auto take = [&](std::string_view after) -> const std::string& {
    if (arguments.empty()) isa::fail("{} needs a value after it", after);
    return std::exchange(arguments, arguments.subspan(1)).front();
  };
  Request request;
  while (!arguments.empty()) {
    if (mapper::take_option(arguments, request.options)) continue;
    const std::string& next = take("");
    const auto value = [&](std::string_view option) {
      return next == option ? take(next) : next.substr(option.size());
    };
    if (next == "--help" || next == "-h") answer(usage);
    if (next == "--version") answer("xmap " XSIM_VERSION "\n");
    if (next.starts_with("-o")) {
      request.options.output = value("-o");
    } else if (next.starts_with("-L")) {
      request.folders.push_back(value("-L"));
    } else if (next.starts_with("-l")) {
      request.files.push_back("-l" + value("-l"));
    } else if (next.starts_with("-target=")) {
      request.target = value("-target=");
    } else if (next.starts_with('-')) {
      isa::fail("unknown option '{}'; see xmap --help", next);
    } else if (next.ends_with(".xn")) {
      request.target = next;
    } else {
      request.files.push_back(next);
    }
  }
  if (request.files.empty()) isa::fail("no input files; see xmap --help");
  return request;
}

isa::Board board_of(const std::string& target) {
  if (target.empty()) return isa::default_board();
  if (target.ends_with(".xn")) return isa::read_xn(target);
  const fs::path supplied = fs::canonical("/proc/self/exe").parent_path().parent_path() / "lib/xsim/targets";
  return isa::read_xn(isa::find_target(target, {".", supplied}));
}

void refuse_to_replace(const std::string& input, const mapper::Options& options) {
  for (const std::string& output : {options.output, options.map_file}) {
    std::error_code absent;
    if (fs::equivalent(input, output, absent))
      isa::fail("{}: this is an input, and the output would replace it", input);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const Request request = parse(std::vector<std::string>(argv + 1, argv + argc));
  std::vector<mapper::Input> inputs;
  for (const std::string& file : request.files) {
    inputs.push_back({file.starts_with("-l") ? mapper::find_library(file.substr(2), request.folders) : file});
    refuse_to_replace(inputs.back().name, request.options);
  }
  refuse_to_replace(request.target, request.options);
  mapper::link(std::move(inputs), board_of(request.target), request.options);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "xmap: {}\n", error.what());
  return 1;
}
