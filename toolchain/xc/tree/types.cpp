#include "toolchain/xc/tree/types.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;

std::int64_t round_up(std::int64_t value, std::int64_t step) { return (value + step - 1) / step * step; }

unsigned resources_in(const Type& type) {
  const Type& element = type.element();
  if (element.is(Kind::record)) return element.record()->resources;
  return element.is_resource() && !element.is_unsafe_resource ? 1U << static_cast<int>(element.kind()) : 0;
}

bool compatible(const Signature& a, const Signature& b) {
  const auto same = [](const Parameter& x, const Parameter& y) { return compatible(*x.type, *y.type); };
  return &a == &b ||
         (a.is_variadic == b.is_variadic && std::equal(a.parameters.begin(), a.parameters.end(),
                                                       b.parameters.begin(), b.parameters.end(), same));
}

std::string describe_port(const Port& port) {
  constexpr const char* directions[] = {"", "in ", "out ", "void "};
  return fmt::format("{}{}port{}", directions[static_cast<int>(port.direction)],
                     port.is_buffered ? "buffered " : "",
                     port.transfer_width ? fmt::format(":{}", port.transfer_width) : "");
}

std::string_view role_word(const Type& type) {
  return type.has_role(Role::client) ? "client " : type.has_role(Role::server) ? "server " : "";
}

std::string describe_unqualified(const Type& type) {
  const std::string streaming = type.is_streaming() ? "streaming " : "";
  std::string list;
  switch (type.kind()) {
    case Kind::none: return "void";
    case Kind::integer:
    case Kind::floating: return std::string(type.c_name());
    case Kind::pointer: return describe(*type.base()) + (type.is_movable() ? " * movable" : " *");
    case Kind::reference: return describe(*type.base()) + " &";
    case Kind::array:
      for (const Type* t = &type; t->is_array(); t = t->base()) {
        list += t->length() < 0 ? "[]" : fmt::format("[{}]", t->length());
      }
      return describe(type.element()) + list;
    case Kind::function:
      for (const Parameter& p : type.signature()->parameters)
        list += (list.empty() ? "" : ", ") + describe(*p.type);
      return fmt::format("{} ({})", describe(*type.base()), list);
    case Kind::record:
      return fmt::format("{} {}", type.record()->is_union ? "union" : "struct",
                         type.record()->tag.empty() ? "(unnamed)" : type.record()->tag);
    case Kind::results:
      for (const Field& field : type.record()->fields)
        list += (list.empty() ? "" : ", ") + describe(*field.type);
      return "{" + list + "}";
    case Kind::null: return "null";
    case Kind::chan: return streaming + "chan";
    case Kind::chanend: return streaming + "chanend";
    case Kind::port: return describe_port(*type.as<Port>());
    case Kind::timer: return "timer";
    case Kind::clock: return "clock";
    case Kind::tileref: return "tileref";
    case Kind::interface: return fmt::format("{}interface {}", role_word(type), type.interface()->name);
  }
  return {};
}

}  // namespace

const Type* Type::base() const {
  if (const auto* pointer = as<Pointer>()) return pointer->base;
  if (const auto* reference = as<Reference>()) return reference->base;
  if (const auto* array = as<Array>()) return array->base;
  return as<FunctionType>() ? as<FunctionType>()->base : nullptr;
}

Record* Type::record() const {
  return as<RecordType>() ? as<RecordType>()->record : as<Results>() ? as<Results>()->record : nullptr;
}

const Signature* Type::signature() const {
  return as<FunctionType>() ? as<FunctionType>()->signature : nullptr;
}

std::string_view Type::c_name() const {
  return as<Integer>() ? as<Integer>()->c_name : as<Floating>() ? as<Floating>()->c_name : "";
}

int Type::bytes() const {
  return as<Integer>() ? as<Integer>()->bytes : as<Floating>() ? as<Floating>()->bytes : 4;
}

bool Type::is_streaming() const {
  return as<Chan>() ? as<Chan>()->is_streaming : as<ChanEnd>() && as<ChanEnd>()->is_streaming;
}

bool Type::holds(Kind resource) const { return resources_in(*this) >> static_cast<int>(resource) & 1; }
bool Type::holds_resources() const { return resources_in(*this) != 0; }

bool Type::holds_movable() const {
  return element().is(Kind::record) ? element().record()->holds_movable : element().is_movable();
}

std::int64_t Type::resource_count() const {
  if (is_array()) return std::max<std::int64_t>(length(), 0) * base()->resource_count();
  return record() ? record()->resource_count : holds_resources();
}

bool Type::is_complete() const {
  if (record()) return record()->is_complete;
  if (interface()) return interface()->is_complete;
  return !is(Kind::none) && !is(Kind::function) && !is_open_array();
}

std::int64_t Type::size() const {
  if (is_array()) return std::max<std::int64_t>(length(), 0) * base()->size();
  if (is(Kind::none) || is(Kind::function)) return 1;
  return record() ? record()->size : bytes();
}

int Type::alignment() const {
  if (is_array()) return base()->alignment();
  return record() ? record()->alignment : std::min(bytes(), most_alignment);
}

// The System V rules, counted in bits. A bit-field moves on only if it would straddle a unit of its type.
void Record::lay_out() {
  std::int64_t next = 0;
  std::int64_t end = 0;
  for (Field& field : fields) {
    const bool packed = is_packed || field.is_packed;
    int align = std::max(packed ? 1 : field.type->alignment(), field.alignment);
    if (pack) align = std::min(align, pack);
    const std::int64_t unit = 8 * field.type->size();
    if (is_union) next = 0;
    if (field.bits == 0) {
      next = round_up(next, 8 * std::int64_t{field.type->alignment()});
    } else if (field.bits < 0 || (!packed && !pack && next % (8 * std::int64_t{align}) + field.bits > unit)) {
      next = round_up(next, 8 * std::int64_t{align});
    }
    field.offset = next / 8;
    next += field.bits < 0 ? unit : field.bits;
    end = std::max(end, next);
    if (field.bits < 0 || !field.name.empty()) alignment = std::max(alignment, align);
    resources |= resources_in(*field.type);
    holds_movable |= field.type->holds_movable();
    resource_count += field.type->resource_count();
    const Record* inner = field.type->element().record();
    depth = std::max(depth, field.type->depth + (inner ? inner->depth : 0) + 1);
  }
  size = round_up(round_up(end, 8) / 8, alignment);
  is_complete = true;
}

bool Record::may_run_on() const {
  return !fields.empty() && fields.back().type->is_array() && fields.back().type->length() <= 1;
}

bool Record::fits_registers() const {
  const auto is_word = [](const Field& f) {
    return f.type->is(Kind::pointer) || (f.type->is_integer() && f.type->bytes() <= 4);
  };
  return fields.size() <= 4 && std::all_of(fields.begin(), fields.end(), is_word);
}

bool Signature::has_hidden_bound(std::size_t parameter) const {
  const Type& type = *parameters[parameter].type;
  return type.is_open_array() && type.bound_name().empty() && !is_variadic && !is_c;
}

const Type* Types::add(Type type) {
  if (type.base()) type.depth = std::max(type.depth, type.base()->depth + 1);
  type.most_alignment = most_alignment_;
  return &all_.emplace_back(type);
}

const Type* Types::integer(int bytes, bool is_unsigned) {
  const Type*& type = integers_[is_unsigned ? bytes : -bytes];
  if (type) return type;
  std::string_view name = is_unsigned ? "unsigned int" : "int";
  if (bytes == 1) name = is_unsigned ? "unsigned char" : "signed char";
  if (bytes == 2) name = is_unsigned ? "unsigned short" : "short";
  if (bytes == 8) name = is_unsigned ? "unsigned long long" : "long long";
  return type = add({Integer{name, bytes, is_unsigned}});
}

const Type* Types::array_of(const Type* base, std::int64_t length) { return add({Array{base, length}}); }

const Type* Types::qualified(const Type* type, bool is_const, bool is_volatile) {
  if (!is_const && !is_volatile) return type;
  Type copy = *type;
  if (type->is_array()) {
    std::get<Array>(copy.form).base = qualified(type->base(), is_const, is_volatile);
  } else {
    copy.is_const |= is_const;
    copy.is_volatile |= is_volatile;
  }
  return add(copy);
}

const Type* Types::decayed(const Type* type) {
  if (type->is_array()) return pointer_to(type->base());
  return type->is(Kind::function) ? pointer_to(type) : type;
}

const Type* Types::promoted(const Type* type) {
  if (!type->is_integer()) return type;
  return type->bytes() < 4 ? signed_int : integer(type->bytes(), type->is_unsigned());
}

const Type* Types::common(const Type* a, const Type* b) {
  if (a->is(Kind::floating) || b->is(Kind::floating)) {
    const auto is_double = [](const Type* t) { return t->is(Kind::floating) && t->bytes() == 8; };
    return is_double(a) || is_double(b) ? real : single;
  }
  a = promoted(a);
  b = promoted(b);
  if (a->bytes() != b->bytes()) return a->bytes() > b->bytes() ? a : b;
  return a->is_unsigned() ? a : b;
}

bool compatible(const Type& a, const Type& b) {
  if (&a == &b) return true;
  if (a.kind() != b.kind()) return false;
  switch (a.kind()) {
    case Kind::integer:
    case Kind::floating: return a.bytes() == b.bytes() && a.is_unsigned() == b.is_unsigned();
    case Kind::pointer:
    case Kind::reference: return compatible(*a.base(), *b.base());
    case Kind::array:
      return (a.length() < 0 || b.length() < 0 || a.length() == b.length()) &&
             compatible(*a.base(), *b.base());
    case Kind::function:
      return compatible(*a.base(), *b.base()) && compatible(*a.signature(), *b.signature());
    case Kind::record: return a.record() == b.record();
    case Kind::results:
      return std::equal(a.record()->fields.begin(), a.record()->fields.end(), b.record()->fields.begin(),
                        b.record()->fields.end(),
                        [](auto& x, auto& y) { return compatible(*x.type, *y.type); });
    case Kind::chan:
    case Kind::chanend: return a.is_streaming() == b.is_streaming();
    case Kind::port: return *a.as<Port>() == *b.as<Port>();
    case Kind::interface: return a.interface() == b.interface() && a.has_role(b.as<InterfaceType>()->role);
    default: return true;
  }
}

std::string describe(const Type& type) {
  const std::string name =
      type.alias.empty() ? describe_unqualified(type) : fmt::format("{}{}", role_word(type), type.alias);
  if (type.is_array() && !type.alias.empty() && type.element().is_const) return "const " + name;
  if (!type.is_const) return name;
  return type.is(Kind::pointer) ? name + " const" : "const " + name;
}

}  // namespace toolchain::xc
