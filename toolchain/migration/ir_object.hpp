// For XS1-RV32, code is generated when the program is linked, because what can reach a migration point is
// known only then. So compiling a C file gives an object that holds nothing but LLVM bitcode, in a section
// that is not loaded. Archives hold such objects like any others.
//
// The section is a byte for the version, a byte of flags, and the bitcode.
#pragma once

#include <optional>
#include <string>

#include "isa/error.hpp"
#include "toolchain/migration/ir_file.hpp"
#include "toolchain/object/object.hpp"

namespace toolchain::migration {

inline constexpr std::uint8_t points_flag = 1, debug_flag = 2;

inline constexpr std::string_view ir_section = ".xsim.ir";
inline constexpr std::uint8_t ir_version = 1;

inline Object object_holding(const IrFile& file) {
  Section section{std::string(ir_section)};
  section.append(
      {ir_version, static_cast<std::uint8_t>(file.points * points_flag | file.debug * debug_flag)});
  section.append(file.bitcode);
  Object object;
  object.sources = {file.name};
  object.sections.push_back(std::move(section));
  return object;
}

// Nothing if this is an ordinary object.
inline std::optional<IrFile> ir_within(const Object& object, const std::string& name) {
  for (const Section& section : object.sections) {
    if (section.name != ir_section) continue;
    const auto* const held =
        section.fragments.size() == 1 ? section.fragments[0].as<fragment::Bytes>() : nullptr;
    if (!held || held->bytes.size() < 2 || held->bytes[0] != ir_version)
      isa::fail("{}: its {} section is of an unknown version; compile it again", name, ir_section);
    const std::uint8_t flags = held->bytes[1];
    return IrFile{name,
                  {held->bytes.begin() + 2, held->bytes.end()},
                  (flags & points_flag) != 0,
                  (flags & debug_flag) != 0};
  }
  return std::nullopt;
}

}  // namespace toolchain::migration
