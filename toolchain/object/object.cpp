#include "toolchain/object/object.hpp"

#include <string_view>

namespace toolchain {

void Section::append(const isa::Bytes& bytes, Origin origin) {
  if (fragments.empty() || fragments.back().as<fragment::Bytes>() == nullptr) {
    fragments.push_back({fragment::Bytes{}, origin});
  }
  isa::Bytes& last = std::get<fragment::Bytes>(fragments.back().content).bytes;
  last.insert(last.end(), bytes.begin(), bytes.end());
}

Section standard_section(const std::string& name) {
  const auto is = [&](std::string_view family) {
    return name.starts_with(family) && (name.size() == family.size() || name[family.size()] == '.');
  };
  Section section{.name = name, .no_bits = is(".dp.bss") || is(".bss")};
  if (is(".text") || is(".crt") || is(".init") || is(".fini")) {
    section.flags = Section::allocate | Section::execute;
  } else if (is(".cp") || is(".rodata")) {
    section.flags = Section::allocate | Section::cp;
  } else if (is(".dp") || is(".data") || is(".bss")) {
    section.flags = Section::allocate | Section::write | Section::dp;
  } else if (is(".init_array") || is(".fini_array") || is(".ctors") || is(".dtors")) {
    section.flags = Section::allocate | Section::write;
  }
  return section;
}

}  // namespace toolchain
