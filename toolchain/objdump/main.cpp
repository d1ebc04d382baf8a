// xobjdump: shows what is in an executable or an object.
#include <CLI/CLI.hpp>
#include <optional>
#include <tuple>

#include "isa/error.hpp"
#include "isa/files.hpp"
#include "isa/text.hpp"
#include "isa/tool.hpp"
#include "toolchain/objdump/contents.hpp"
#include "toolchain/objdump/listing.hpp"
#include "toolchain/objdump/migration.hpp"
#include "toolchain/objdump/resources.hpp"
#include "toolchain/objdump/stripping.hpp"

namespace {

using namespace toolchain::objdump;

struct Request {
  std::vector<std::string> inputs;
  std::string output;
  std::string split_directory;
  std::optional<std::tuple<unsigned, unsigned, std::string>> replacement;  // node, tile and file
  bool disassemble = false;
  ListingOptions listing;
  bool symbols = false;
  bool demangle = false;
  bool migration = false;
  bool resources = false;
  bool sectors = false;
  bool split = false;
  bool sizes = false;
  bool strip = false;

  bool lists_code() const { return disassemble || listing.data || listing.source; }
  bool shows_images() const { return symbols || sizes || migration || resources || lists_code(); }
  bool splits() const { return split || !split_directory.empty(); }
  bool writes() const { return splits() || strip || replacement; }
};

std::string dump(const std::string& path, const Request& request) {
  const Contents contents(path);
  std::string text = contents.heading();
  if (request.sectors) text += contents.sector_list();
  if (request.splits()) text += contents.split(request.split_directory);
  if (request.strip) text += contents.strip();
  if (request.replacement) {
    const auto& [node, tile, image] = *request.replacement;
    text += contents.replace(node, tile, image);
  }
  if (!request.shows_images()) return text;
  for (const Image& image : contents.images()) {
    text += image.heading;
    if (request.symbols && image.elf) text += symbol_table(*image.elf, request.demangle);
    if (request.sizes && image.elf) text += size_table(*image.elf);
    if (request.migration && image.elf) text += migration_table(*image.elf);
    if (request.resources && image.elf) text += resource_table(*image.elf, image.generation);
    if (request.lists_code()) text += listing(image, request.listing);
  }
  return text;
}

// A listing may well be called NAME.s, and may then be replaced, as a hand-written NAME.s may not.
bool is_listing(const std::string& path) {
  return isa::first_line_of(path).find(": file format: ") != std::string::npos;
}

void run(const Request& request) {
  if (!request.shows_images() && !request.sectors && !request.writes()) {
    isa::fail("say what to show, such as -d or -t; see xobjdump --help");
  }
  for (const std::string& path : request.inputs) isa::protect_input(path);
  isa::check_outputs({request.output}, is_listing(request.output) ? ".s" : "");
  std::string text;
  for (const std::string& path : request.inputs) text += isa::printable(dump(path, request), "\n\t");
  if (request.output.empty()) {
    fmt::print("{}", text);
  } else {
    isa::write_file(request.output, text);
  }
}

int xobjdump(int argc, char** argv) {
  Request request;
  CLI::App app("Shows what is in an XE executable, an ELF image or an object.", "xobjdump");
  app.add_option("files", request.inputs, "The files to read")->required();
  app.add_flag("-d,--disassemble", request.disassemble, "Disassemble the code");
  app.add_flag("-D,--disassemble-all", request.listing.data, "Disassemble the code, and list the data");
  app.add_flag("-S,--source", request.listing.source, "Disassemble the code under its source lines");
  app.add_flag("-t,--syms", request.symbols, "List the symbols");
  app.add_flag("-C,--demangle", request.demangle, "Decode the names of C++ in the list of symbols too");
  app.add_flag("--migration", request.migration,
               "List where a thread can migrate, and its live values there");
  app.add_flag("--resources", request.resources,
               "List the stack, threads, timers and channel ends of each function");
  app.add_flag("--size", request.sizes, "Give the bytes of code, of data and of zeroed data");
  app.add_flag("--strip", request.strip, "Write NAME.xb, which has raw bytes in place of each ELF image");
  app.add_flag("--sector-info", request.sectors, "List the sectors of an XE file");
  app.add_flag("-s,--split", request.split, "Write each image and description in an XE file to its own file");
  app.add_option("--split-dir", request.split_directory, "Where --split writes");
  app.add_option("-r,--replace", request.replacement, "Put an ELF image in place of a tile's program")
      ->delimiter(',')
      ->type_name("NODE,TILE,FILE");
  app.add_option("-o", request.output, "Write the text to this file");
  app.set_version_flag("--version", "xobjdump " XSIM_VERSION);
  CLI11_PARSE(app, argc, argv);
  run(request);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return isa::run_tool("xobjdump", [&] { return xobjdump(argc, argv); });
}
