#include "sim/debug/types.hpp"

#include <dwarf.h>

namespace sim::debug {
namespace {

using Kind = Type::Kind;

std::optional<Word> number(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  if (!dwarf_attr_integrate(&entry, name, &attribute)) return std::nullopt;
  if (dwarf_formudata(&attribute, &value) == 0) return value;
  // DWARF 2 gives a member's offset as an expression.
  Dwarf_Op* ops = nullptr;
  std::size_t count = 0;
  const bool is_offset = dwarf_getlocation(&attribute, &ops, &count) == 0 && count == 1;
  return is_offset ? std::optional<Word>(ops->number) : std::nullopt;
}

Type read_base_type(Dwarf_Die entry, Word size) {
  const Word encoding = number(entry, DW_AT_encoding).value_or(DW_ATE_signed);
  if (encoding == DW_ATE_float) return {Kind::floating, size};
  if (encoding == DW_ATE_boolean) return {Kind::boolean, size};
  return {size == 1 ? Kind::character : Kind::integer, size,
          encoding == DW_ATE_signed || encoding == DW_ATE_signed_char};
}

}  // namespace

std::string name_of(Dwarf_Die entry) {
  const char* name = dwarf_diename(&entry);
  return name ? name : "";
}

const Type* Types::of(Dwarf_Die entry) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  return dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &type) ? described_by(type)
                                                                                        : none();
}

const Type* Types::described_by(Dwarf_Die entry) {
  if (dwarf_peel_type(&entry, &entry) != 0) return none();
  const auto [known, is_new] = read_.try_emplace(dwarf_dieoffset(&entry));
  if (!is_new) return known->second;

  // A structure may point to itself, so it is entered before its parts are read.
  Type& type = all_.emplace_back();
  known->second = &type;
  const Word size = number(entry, DW_AT_byte_size).value_or(0);
  switch (dwarf_tag(&entry)) {
    case DW_TAG_base_type: type = read_base_type(entry, size); break;
    case DW_TAG_array_type: type = read_array(entry); break;
    case DW_TAG_subroutine_type: type.kind = Kind::function; break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
      type = {Kind::pointer, 4};
      type.target = of(entry);
      break;
    case DW_TAG_enumeration_type:
      type = {Kind::integer, size, true};
      for_each_child(entry, [&](Dwarf_Die value) {
        type.enumerators.emplace_back(name_of(value), number(value, DW_AT_const_value).value_or(0));
      });
      break;
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
      type = {Kind::structure, size};
      for_each_child(entry, [&](Dwarf_Die member) {
        if (dwarf_tag(&member) == DW_TAG_member) type.members.push_back(read_member(member));
      });
      break;
    default: break;
  }
  return &type;
}

Type Types::read_array(Dwarf_Die entry) {
  std::vector<Word> counts;
  for_each_child(entry, [&](Dwarf_Die range) {
    counts.push_back(number(range, DW_AT_count).value_or(number(range, DW_AT_upper_bound).value_or(-1) + 1));
  });
  const Type* type = of(entry);
  for (; !counts.empty(); counts.pop_back()) type = array_of(type, counts.back());
  return *type;
}

Type::Member Types::read_member(Dwarf_Die entry) {
  Type::Member member{name_of(entry), of(entry)};
  member.bits = number(entry, DW_AT_bit_size).value_or(0);
  member.bit_offset = number(entry, DW_AT_data_bit_offset)
                          .value_or(8 * number(entry, DW_AT_data_member_location).value_or(0));
  // The older way counts from the top of the word that holds the field.
  if (const auto from_top = number(entry, DW_AT_bit_offset)) {
    member.bit_offset +=
        8 * number(entry, DW_AT_byte_size).value_or(member.type->size) - *from_top - member.bits;
  }
  return member;
}

}  // namespace sim::debug
