#include "isa/files.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "isa/error.hpp"

namespace isa {

Bytes read_bytes(const std::string& path) {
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

void write_file(const std::string& path, std::string_view contents) {
  // Renaming over a device, a pipe or a link would replace the thing itself.
  std::error_code unreadable;
  const auto status = std::filesystem::symlink_status(path, unreadable);
  const bool in_place = exists(status) && !is_regular_file(status);
  const std::string draft = in_place ? path : fmt::format("{}.{}.tmp", path, getpid());

  std::ofstream file(draft, std::ios::binary);
  file << contents;
  file.close();
  if (file && (in_place || std::rename(draft.c_str(), path.c_str()) == 0)) return;
  const int cause = errno;
  if (!in_place) std::remove(draft.c_str());
  fail("{}: cannot write: {}", path, std::strerror(cause));
}

void write_file(const std::string& path, std::span<const std::uint8_t> contents) {
  write_file(path, std::string_view(reinterpret_cast<const char*>(contents.data()), contents.size()));
}

}  // namespace isa
