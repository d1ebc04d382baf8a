#include "toolchain/migration/rv32_listing.hpp"

#include <charconv>

#include "isa/error.hpp"
#include "isa/text.hpp"

namespace toolchain::migration {
namespace {

using isa::trimmed;
using isa::rv32::Format;

// At commas that are not within quotes.
std::vector<std::string> split_operands(std::string_view text) {
  std::vector<std::string> operands;
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      quoted = !quoted;
    } else if (text[i] == ',' && !quoted) {
      operands.emplace_back(trimmed(text.substr(start, i - start)));
      start = i + 1;
    }
  }
  if (!text.empty()) operands.emplace_back(trimmed(text.substr(start)));
  return operands;
}

std::uint8_t parse_register(std::string_view name) {
  const auto number = isa::rv32::register_named(name);
  if (!number) isa::fail("'{}' is not an RV32 register", name);
  return *number;
}

void parse_immediate(std::string_view text, Rv32Line& line) {
  std::int64_t number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ptr == text.end()) {
    line.instruction.imm = number;
  } else if (text.starts_with("%hi(") || text.starts_with("%lo(")) {
    line.use = text[1] == 'h' ? Rv32Line::Use::high : Rv32Line::Use::low;
    line.symbol = text.substr(4, text.size() - 5);
  } else {
    line.use = Rv32Line::Use::target;
    line.symbol = text.ends_with("@plt") ? text.substr(0, text.size() - 4) : text;
  }
}

// offset(register)
void parse_address(std::string_view text, Rv32Line& line) {
  const std::size_t open = text.rfind('(');
  parse_immediate(text.substr(0, open), line);
  line.instruction.rs1 = parse_register(text.substr(open + 1, text.size() - open - 2));
}

Rv32Line parse_instruction(std::string_view mnemonic, const std::vector<std::string>& operands) {
  if (mnemonic == "call") return parse_instruction("jal", {"ra", operands.at(0)});
  const auto op = isa::rv32::op_named(mnemonic);
  if (!op) isa::fail("the RV32 core has no instruction '{}'", mnemonic);

  Rv32Line line;
  isa::rv32::Instruction& instruction = line.instruction;
  instruction.op = *op;
  const auto reg = [&](std::size_t index) { return parse_register(operands.at(index)); };
  const Format format = isa::rv32::row(*op).format;
  switch (format) {
    case Format::r: instruction = {*op, reg(0), reg(1), reg(2)}; return line;
    case Format::i:
    case Format::shift: instruction = {*op, reg(0), reg(1)}; break;
    case Format::b: instruction = {*op, 0, reg(0), reg(1)}; break;
    case Format::s: instruction.rs2 = reg(0); break;
    case Format::offset:
    case Format::u:
    case Format::j: instruction.rd = reg(0); break;
    default: return line;
  }
  format == Format::offset || format == Format::s ? parse_address(operands.back(), line)
                                                  : parse_immediate(operands.back(), line);
  if (format == Format::u) instruction.imm <<= 12;
  return line;
}

}  // namespace

Rv32Listing parse_rv32(std::string_view text) {
  Rv32Listing listing;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1);
    const std::string_view line = trimmed(text.substr(0, text[end] == '\n' ? end : end + 1));
    text.remove_prefix(end + 1);
    if (line.empty() || line.starts_with('#')) continue;

    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    const std::vector<std::string> operands = split_operands(trimmed(line.substr(word.size())));
    if (word.ends_with(':')) {
      listing.push_back({Rv32Line::Kind::label, std::string(word.substr(0, word.size() - 1))});
    } else if (word.starts_with('.')) {
      listing.push_back({Rv32Line::Kind::directive, std::string(word), operands});
    } else {
      listing.push_back(parse_instruction(word, operands));
    }
  }
  return listing;
}

std::string rv32_name(std::string_view function) {
  return std::string(function).insert(function.size() - function.ends_with('"'), isa::rv32::name_suffix);
}

std::set<std::string> functions_defined(const Rv32Listing& listing) {
  std::set<std::string> names;
  for (const Rv32Line& line : listing)
    if (line.kind == Rv32Line::Kind::label && !is_local_label(line.name)) names.insert(line.name);
  return names;
}

std::set<std::string> functions_exported(const Rv32Listing& listing) {
  const std::set<std::string> defined = functions_defined(listing);
  std::set<std::string> names;
  for (const Rv32Line& line : listing) {
    const bool exports =
        line.kind == Rv32Line::Kind::directive && (line.name == ".globl" || line.name == ".weak");
    if (exports && defined.contains(line.operands.at(0))) names.insert(line.operands[0]);
  }
  return names;
}

std::set<std::string> functions_called(const Rv32Listing& listing) {
  std::set<std::string> names;
  for (const Rv32Line& line : listing)
    if (line.use == Rv32Line::Use::target && !is_local_label(line.symbol)) names.insert(line.symbol);
  return names;
}

}  // namespace toolchain::migration
