#include "isa/files.hpp"

#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>
#include <optional>
#include <utility>

#include "isa/error.hpp"

namespace isa {
namespace {

// What a regular file's names have in common, be they links or other spellings of its path.
using Identity = std::pair<dev_t, ino_t>;

std::optional<Identity> identity_of(const std::string& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
  return Identity{file.st_dev, file.st_ino};
}

// There is one record for the process, so that an output is checked against what any part of the tool has
// read.
struct Record {
  std::vector<std::string> inputs;
  std::map<Identity, std::string> input_at;
  std::map<Identity, std::string> output_at;
};

Record& record() {
  static Record files;
  return files;
}

// The name under which the list has this file. The system gives a deleted file's number to a new file, so
// that name must still lead to it.
const std::string* find(const std::map<Identity, std::string>& list, const std::string& path) {
  const auto identity = identity_of(path);
  const auto found = identity ? list.find(*identity) : list.end();
  return found != list.end() && identity_of(found->second) == identity ? &found->second : nullptr;
}

}  // namespace

Bytes read_bytes(const std::string& path) {
  protect_input(path);
  std::ifstream file(path, std::ios::binary);
  Bytes bytes;
  std::array<char, 1 << 16> block;
  while (file.read(block.data(), block.size()).gcount() > 0) {
    bytes.insert(bytes.end(), block.begin(), block.begin() + file.gcount());
    if (bytes.size() > max_file_size) fail("{}: larger than the limit of {} MiB", path, max_file_size >> 20);
  }
  if (!file.eof()) fail("{}: cannot read: {}", path, std::strerror(errno));
  return bytes;
}

std::string read_text(const std::string& path) {
  const Bytes bytes = read_bytes(path);
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] == '\n' && i > 0 && bytes[i - 1] == '\r') continue;
    text.push_back(bytes[i] == '\r' ? '\n' : static_cast<char>(bytes[i]));
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    fail("{}: this is UTF-16 text; save it as UTF-8", path);
  }
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return text;
}

std::string first_line_of(const std::string& path) {
  std::string line;
  if (identity_of(path)) std::getline(std::ifstream(path), line);
  return line;
}

void protect_input(const std::string& path) {
  const auto identity = identity_of(path);
  if (!identity || find(record().output_at, path) != nullptr) return;
  record().inputs.push_back(path);
  record().input_at[*identity] = path;
}

void allow_to_replace(const std::string& path) {
  if (const auto identity = identity_of(path)) record().input_at.erase(*identity);
}

const std::vector<std::string>& inputs_so_far() { return record().inputs; }

void refuse_to_replace_input(const std::string& path) {
  if (const std::string* input = find(record().input_at, path)) {
    fail("{}: this is an input{}, and the output would replace it", path,
         *input == path ? "" : " (" + *input + ")");
  }
}

void OutputFile::note_as_output() const {
  if (const auto identity = identity_of(path_)) record().output_at[*identity] = path_;
}

}  // namespace isa
