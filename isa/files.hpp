// Whole files in and out, with the errors that a user should see.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "isa/types.hpp"

namespace isa {

// No tool reads a larger file.
inline constexpr std::size_t max_file_size = std::size_t{64} << 20;

Bytes read_bytes(const std::string& path);

// The text without its UTF-8 byte-order mark and with CRLF turned into LF.
std::string read_text(const std::string& path);

// A regular file is replaced whole or not at all.
void write_file(const std::string& path, std::string_view contents);
void write_file(const std::string& path, std::span<const std::uint8_t> contents);

}  // namespace isa
