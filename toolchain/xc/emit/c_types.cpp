#include "toolchain/xc/emit/c_types.hpp"

#include <utility>

#include "isa/format/xc_names.hpp"

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;

std::string tag_of(const Record& record) { return (record.is_union ? "union " : "struct ") + record.c_tag; }

}  // namespace

std::string field_name(const Record& record, std::size_t field) {
  const std::string_view name = record.fields[field].name;
  return name.empty() ? fmt::format("__field{}", field) : std::string(name);
}

std::string closed(const std::string& list, std::string_view if_empty) {
  return fmt::format("({})", list.empty() ? if_empty : std::string_view(list).substr(0, list.rfind(',')));
}

std::string CTypes::declare(const Type& type, const std::string& name) { return spell(type, name, false); }

std::string CTypes::declare_qualified(const Type& type, std::string name) {
  return spell(type, std::move(name), !type.holds_resources());
}

std::string CTypes::declare_local(const Variable& variable) {
  const Type& type = *variable.type;
  const std::string name(variable.name->text);
  if (type.alias != isa::xc_reference_type) return declare(type, name);
  return type_name(type.alias, fmt::format("__typeof__({})", declare(type))) + " " + name;
}

std::string CTypes::spell(const Type& type, std::string name, bool keeps_const) {
  const std::string qualifiers =
      fmt::format("{}{}", type.is_const && keeps_const ? "const " : "", type.is_volatile ? "volatile " : "");
  switch (type.kind()) {
    case Kind::pointer:
    case Kind::reference: return declare_qualified(*type.base(), "(*" + qualifiers + name + ")");
    case Kind::array:
      return spell(*type.base(), name + (type.length() < 0 ? "[]" : fmt::format("[{}]", type.length())),
                   keeps_const);
    case Kind::function:
      name += closed(parameters(*type.signature()) + (type.signature()->is_variadic ? "...," : ""), "void");
      return declare(*type.base(), name);
    case Kind::none: return qualifiers + "void " + name;
    case Kind::integer:
    case Kind::floating: return fmt::format("{}{} {}", qualifiers, type.c_name(), name);
    case Kind::record: return qualifiers + tag_of(*type.record()) + " " + name;
    case Kind::results: return results(*type.record()) + " " + name;
    default: return "unsigned " + name;
  }
}

std::string CTypes::parameters(const Signature& signature) {
  std::string declared;
  std::string hidden;
  std::string last;
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    const Type& type = *signature.parameters[i].type;
    const bool is_last = i + signature.after_bounds >= signature.parameters.size();
    (is_last ? last : declared) +=
        (type.is_array() ? declare_qualified(*type.base(), "(*)") : declare(type)) + ", ";
    if (signature.has_hidden_bound(i)) hidden += "unsigned, ";
  }
  return declared + hidden + last;
}

std::string CTypes::results(const Record& record) {
  std::string shape;
  if (record.fits_registers()) {
    shape = fmt::format("unsigned __attribute__((ext_vector_type({}), aligned(4)))", record.fields.size());
  } else {
    for (std::size_t i = 0; i < record.fields.size(); ++i) {
      shape += declare(*record.fields[i].type, field_name(record, i)) + "; ";
    }
    shape = "struct { " + shape + "}";
  }
  return type_name("__results", shape);
}

std::string CTypes::type_name(std::string_view stem, const std::string& shape) {
  const auto [entry, is_new] = type_names_.try_emplace(shape, fmt::format("{}{}", stem, type_names_.size()));
  if (is_new) typedefs_ += fmt::format("typedef {} {};\n", shape, entry->second);
  return entry->second;
}

std::string CTypes::define(const Record& record) {
  std::string text = tag_of(record) + " {";
  for (std::size_t i = 0; i < record.fields.size(); ++i) {
    const Field& field = record.fields[i];
    const bool is_padding = field.name.empty() && field.bits >= 0;
    text += " " + declare(*field.type, is_padding ? "" : field_name(record, i));
    if (field.bits >= 0) text += fmt::format(" : {}", field.bits);
    if (field.alignment) text += fmt::format(" __attribute__((aligned({})))", field.alignment);
    text += field.is_packed ? " __attribute__((packed));" : ";";
  }
  text += fmt::format(" }} __attribute__(({}aligned({})));\n", record.is_packed ? "packed, " : "",
                      record.alignment);
  return record.pack ? fmt::format("#pragma pack({})\n{}#pragma pack()\n", record.pack, text) : text;
}

std::string CTypes::definitions() {
  std::string text;
  for (const Record& record : unit_.records) {
    if (!record.c_tag.empty()) text += tag_of(record) + ";\n";
  }
  for (const Record* record : unit_.complete_records) text += define(*record);
  return text + typedefs_;
}

}  // namespace toolchain::xc
