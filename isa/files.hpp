// How every tool reads and writes files, so that no slip on a command line costs the user a file.
//
// Take `xcc main.c -o main.xe`, where an earlier main.xe exists:
//   1. `check_outputs` refuses the name at once if it is an input, looks like a source, or cannot be written.
//   2. `read_text` reads main.c, and remembers that this file is an input, whatever other names it has.
//   3. `write_file` puts the result in a draft beside main.xe, and renames the draft only when it is whole.
// If the disk fills up or the user presses Ctrl-C, the draft is removed and the earlier main.xe stays.
#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/types.hpp"

namespace isa {

// No tool reads a larger file.
inline constexpr std::size_t max_file_size = std::size_t{64} << 20;

Bytes read_bytes(const std::string& path);

// The text without its UTF-8 byte-order mark, and with LF for every kind of line end.
std::string read_text(const std::string& path);

// For telling whether an output would replace the tool's own earlier work, so the file does not become an
// input. Empty if the path is not that of a regular file.
std::string first_line_of(const std::string& path);

// From now on no output of this process may replace the file. Reading a file does this already, so it is for
// those that will be read later, or by another program. A path that names no file is passed over.
void protect_input(const std::string& path);

// For a tool that has been asked to change a file in place, once it has read it.
void allow_to_replace(const std::string& path);

// The paths that have been read or protected, in order, and as often as that happened. A file that this
// process wrote itself is not an input.
const std::vector<std::string>& inputs_so_far();

// Throws an Error if writing the file would replace an input.
void refuse_to_replace_input(const std::string& path);

// Call this with the outputs that the user named, before the work starts. It throws an Error if one of them
// cannot be written, is an input, or is the same as another. It also refuses an existing source, object or
// executable, as in `xas -o main.c leaf.s`, unless `own_suffix` says that the tool makes such files. Empty
// paths are passed over.
void check_outputs(const std::vector<std::string>& paths, std::string_view own_suffix = "");

class TemporaryPath;

// An output that is written piece by piece. Nothing changes under its name until `commit`, and without that
// call all is discarded. A file that is replaced keeps its mode, and a symbolic link stays a link to it.
// A device, a pipe or /dev/stdout has no earlier contents to keep, and gets the pieces as they come.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  ~OutputFile();

  // This never throws, so that it can be called from anywhere. `commit` reports the first failure.
  void write(std::string_view text);
  void flush();
  // Takes back what follows, unless it has already gone to a device or a pipe.
  void truncate(std::size_t size);
  bool has_failed() const { return error_ != 0; }

  void commit();

 private:
  void note_as_output() const;

  std::string path_;
  std::unique_ptr<TemporaryPath> draft_;
  std::FILE* stream_ = nullptr;
  int error_ = 0;
};

// The same for an output that is ready as a whole.
void write_file(const std::string& path, std::string_view contents);
void write_file(const std::string& path, std::span<const std::uint8_t> contents);

}  // namespace isa
