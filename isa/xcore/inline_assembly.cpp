#include "isa/xcore/inline_assembly.hpp"

#include <algorithm>
#include <cctype>

#include "isa/xcore/table.hpp"

namespace isa {
namespace {

constexpr std::size_t absent = std::string_view::npos;

// %1 is not the start of %10.
std::size_t first_mention(std::string_view text, std::string_view operand) {
  for (std::size_t at = text.find(operand); at != absent; at = text.find(operand, at + 1)) {
    const std::size_t end = at + operand.size();
    if (end == text.size() || !std::isdigit(static_cast<unsigned char>(text[end]))) return at;
  }
  return absent;
}

}  // namespace

bool is_updated_in_place(std::string_view text, std::string_view operand) {
  const std::size_t mention = first_mention(text, operand);
  if (mention == absent) return false;
  std::string_view before = text.substr(0, mention);
  before.remove_prefix(before.find_last_of("\n;:{") + 1);
  before.remove_prefix(std::min(before.find_first_not_of(" \t"), before.size()));
  const std::string_view mnemonic = before.substr(0, before.find_first_of(" \t"));
  const auto position = static_cast<std::size_t>(std::count(before.begin(), before.end(), ','));
  return std::any_of(instruction_table.begin(), instruction_table.end(), [&](const Row& r) {
    if (r.mnemonic != mnemonic || position >= r.piece_count) return false;
    const Piece& piece = r.pieces()[position];
    return piece.is_register() && ((r.read & r.written) >> piece.slot & 1) != 0;
  });
}

}  // namespace isa
