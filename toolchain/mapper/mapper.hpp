// The mapper: objects in, an executable out. It is a linker that also sizes instructions and stacks.
//
//   inputs -> selection -> sections -> layout <-> analysis -> image       once for each tile
//
// docs/mapper.md describes it for users.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/board/board.hpp"
#include "toolchain/object/archive.hpp"
#include "toolchain/object/object.hpp"

namespace toolchain::mapper {

struct Input {
  std::string name;              // the path of an object or an archive, unless the object is given
  std::optional<Object> object;  // one that is already in memory
  std::map<Archive::MemberId, Object> members;  // of an archive, to be used in place of those in the file
};

struct Options {
  std::string output = "a.xe";
  std::string entry = "_start";
  std::vector<std::string> kept;  // symbols to link though nothing uses them
  std::string map_file;
  std::string xscope;  // the text of an .xscope file, to store in the executable
  std::string json_file;
  bool report = false;
  std::optional<isa::Word> min_spare_words, max_heap_bytes;  // the budget
  bool check_resources = true;
};

// Takes the first of the arguments, and its value, if it is an option that both xmap and `xcc -Xmapper` know.
bool take_option(std::span<const std::string>& arguments, Options& options);

// The path of libNAME.a in the first of the folders that has it.
std::string find_library(const std::string& name, const std::vector<std::string>& folders);

// Writes the executable, and prints the report if that is asked for. Throws isa::Error and writes no
// executable if the program cannot be linked or does not fit.
void link(std::vector<Input> inputs, const isa::Board& board, const Options& options);

}  // namespace toolchain::mapper
