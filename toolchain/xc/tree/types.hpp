// XC's types: those of C as the XS1 ABI lays them out, and references, lists of results and resources.
// A resource is one word at run time, its identifier; the type says what may be done with it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace toolchain::xc {

struct Expr;
struct Function;
struct Interface;
struct Record;
struct Signature;
struct Token;
struct Type;

// A safe pointer in memory has this many more words for its bounds. See desugar/stored_extents.hpp.
inline constexpr int extent_words = 3;

// No object is larger.
inline constexpr std::int64_t max_object_size = std::int64_t{1} << 30;

struct Void {};
struct Integer {
  std::string_view c_name;
  int bytes = 4;
  bool is_unsigned = false;
};
struct Floating {
  std::string_view c_name;
  int bytes = 4;
};
struct Pointer {
  const Type* base;
  bool is_unsafe = false;      // it is not checked, and the rules of `par` do not follow it
  bool is_movable = false;     // it owns what it points at
  bool is_restricted = false;  // nothing else is a name for what it points at
  bool is_alias = false;       // as a parameter, it may point at what another does
};
struct Reference {
  const Type* base;
};
struct Array {
  const Type* base = nullptr;
  std::int64_t length = -1;             // -1 if it is open
  std::string_view bound_name;          // the parameter that gives an open array's length, as in `int a[n]`
  const Expr* static_length = nullptr;  // of a local array whose length depends on `static const` parameters
};
struct FunctionType {
  const Type* base;  // the result
  const Signature* signature;
};
struct RecordType {
  Record* record;
};
// {int, int}, with a field for each.
struct Results {
  Record* record;
};
struct NullType {};
struct Chan {
  bool is_streaming = false;
};
struct ChanEnd {
  bool is_streaming = false;
};
struct Port {
  enum class Direction { both, in, out, any };  // `any` is a `void port`

  Direction direction = Direction::both;
  bool is_buffered = false;
  int transfer_width = 0;

  bool operator==(const Port&) const = default;
};
struct Timer {};
struct Clock {};
struct TileRef {};
// `interface I i` connects two threads, and each is given one end of it.
struct InterfaceType {
  enum class Role { both, client, server };

  Interface* interface;
  Role role = Role::both;
};
using Role = InterfaceType::Role;

struct Type {
  // The two lists are in the same order, with the resources last.
  using Form = std::variant<Void, Integer, Floating, Pointer, Reference, Array, FunctionType, RecordType,
                            Results, NullType, Chan, ChanEnd, Port, Timer, Clock, TileRef, InterfaceType>;
  enum class Kind {
    none,
    integer,
    floating,
    pointer,
    reference,
    array,
    function,
    record,
    results,
    null,
    chan,
    chanend,
    port,
    timer,
    clock,
    tileref,
    interface
  };

  Form form;
  bool is_const = false;
  bool is_volatile = false;
  bool is_nullable = false;
  bool is_unsafe_resource = false;  // only the id of a resource that something else owns, so it may be copied
  std::string_view alias;           // the typedef that named it
  int depth = 0;                    // how many pointers, arrays and functions it is built from
  int most_alignment = 4;           // of any scalar on the chip

  template <typename T>
  const T* as() const {
    return std::get_if<T>(&form);
  }
  Kind kind() const { return static_cast<Kind>(form.index()); }
  bool is(Kind k) const { return kind() == k; }

  // Each gives the member of that name, in whichever forms have one. For the others it gives null, false or
  // nothing, but 4 for `bytes` and -1 for `length`.
  const Type* base() const;
  Record* record() const;
  const Signature* signature() const;
  std::string_view c_name() const;
  int bytes() const;
  std::int64_t length() const { return is_array() ? as<Array>()->length : -1; }
  std::string_view bound_name() const { return is_array() ? as<Array>()->bound_name : ""; }
  bool is_unsigned() const { return is_integer() && as<Integer>()->is_unsigned; }
  bool is_unsafe() const { return is(Kind::pointer) && as<Pointer>()->is_unsafe; }
  // Whether it is a pointer to data whose bounds are checked.
  bool is_checked_pointer() const { return is(Kind::pointer) && !is_unsafe() && !base()->is(Kind::function); }
  bool refers_to_checked_pointer() const { return is(Kind::reference) && base()->is_checked_pointer(); }
  // As a parameter, it is a name for the caller's safe pointer, or for an array of them.
  bool lends_checked_pointers() const {
    return (is(Kind::reference) || is_array()) && base()->element().is_checked_pointer();
  }
  bool is_movable() const { return is(Kind::pointer) && as<Pointer>()->is_movable; }
  const Interface* interface() const {
    return is(Kind::interface) ? as<InterfaceType>()->interface : nullptr;
  }
  bool has_role(Role role) const { return interface() && as<InterfaceType>()->role == role; }
  bool is_streaming() const;
  bool is_buffered() const { return is(Kind::port) && as<Port>()->is_buffered; }
  int transfer_width() const { return is(Kind::port) ? as<Port>()->transfer_width : 0; }

  bool is_integer() const { return is(Kind::integer); }
  bool is_number() const { return is_integer() || is(Kind::floating); }
  bool is_scalar() const { return is_number() || is(Kind::pointer); }
  bool is_array() const { return is(Kind::array); }
  bool is_open_array() const { return is_array() && length() < 0; }
  bool is_channel() const { return is(Kind::chan) || is(Kind::chanend); }
  bool is_resource() const { return kind() >= Kind::chan; }
  bool is_aggregate() const { return is_array() || is(Kind::record); }

  // What an array holds in the end, or else the type itself.
  const Type& element() const { return is_array() ? base()->element() : *this; }
  // Whether it is, or has somewhere inside it, a resource of that kind.
  bool holds(Kind resource) const;
  bool holds_resources() const;
  bool holds_movable() const;
  // Whether it is an `interface` with both its ends, or an array of them.
  bool is_connection() const { return element().has_role(Role::both); }
  std::int64_t resource_count() const;
  bool is_complete() const;
  std::int64_t size() const;
  int alignment() const;
};

struct Field {
  std::string_view name;  // empty for padding and for an anonymous struct or union
  const Type* type = nullptr;
  int bits = -1;  // the width of a bit-field
  int alignment = 0;
  bool is_packed = false;
  std::int64_t offset = 0;
  std::size_t extents = 0;  // the hidden field that has the bounds of this one's safe pointers, or 0
};

struct Record {
  std::string_view tag;
  std::string c_tag;  // unique in the file
  bool is_union = false;
  bool is_complete = false;
  bool is_packed = false;
  int pack = 0;  // from #pragma pack
  std::vector<Field> fields;
  std::size_t hidden_fields = 0;                  // they come last
  std::map<std::string_view, std::size_t> index;  // for each name, the field that is it or holds it
  std::int64_t size = 0;
  int alignment = 1;
  int depth = 0;
  unsigned resources = 0;  // a bit for each kind that it holds
  std::int64_t resource_count = 0;
  bool holds_movable = false;

  void lay_out();
  bool may_run_on() const;  // it ends in an array that C programs often make longer than it says
  // Several results come back in r0 to r3 if they fit, as the ABI has it. To clang they are then a vector.
  bool fits_registers() const;
};

struct Parameter {
  const Token* name = nullptr;
  const Type* type = nullptr;
  bool is_static = false;  // `static const`: each call gives it a constant
};

struct Signature {
  std::vector<Parameter> parameters;
  bool is_variadic = false;
  bool is_c = false;  // declared in extern "C"
  // How many of the last parameters come after the hidden bounds. Passes add them.
  std::size_t after_bounds = 0;

  // The length of an open array travels as a hidden argument, after the declared ones.
  bool has_hidden_bound(std::size_t parameter) const;
};

// A function of an interface. To the checker, using one is a call whose first argument is the end.
struct Method {
  const Token* name = nullptr;
  const Type* type = nullptr;  // as it was declared, without the end
  bool is_notification = false;
  bool clears_notification = false;
  Function* send = nullptr;    // i.f(x)
  Function* accept = nullptr;  // case i.f(int x)
};

struct Interface {
  static constexpr int max_notifications = 7;  // runtime/xc/calls.c says why

  std::string_view name;
  std::vector<Method> methods;
  int notifications = 0;
  const Token* ties_to_tile = nullptr;  // the method, or the [[sametile]], that keeps both ends on one tile
  bool is_complete = false;
};

// Owns the types of one file.
class Types {
 public:
  explicit Types(int most_alignment) : most_alignment_(most_alignment) {}

  const Type* add(Type type);
  const Type* integer(int bytes, bool is_unsigned);
  const Type* pointer_to(const Type* base) { return add({Pointer{base}}); }
  const Type* array_of(const Type* base, std::int64_t length);
  const Type* qualified(const Type* type, bool is_const, bool is_volatile);

  // C's conversions: of an array or function to a pointer, of a small integer to int, and of two operands.
  const Type* decayed(const Type* type);
  const Type* promoted(const Type* type);
  const Type* common(const Type* a, const Type* b);

 private:
  int most_alignment_;
  std::deque<Type> all_;
  std::map<int, const Type*> integers_;

 public:
  const Type* const none = add({});
  const Type* const signed_int = integer(4, false);
  const Type* const unsigned_int = integer(4, true);
  const Type* const character = add({Integer{"char", 1, true}});
  const Type* const boolean = add({Integer{"_Bool", 1, true}});
  const Type* const single = add({Floating{"float", 4}});
  const Type* const real = add({Floating{"double", 8}});
};

// Whether the two are one type, but for qualifiers and the lengths of open arrays.
bool compatible(const Type& a, const Type& b);

// The type as a message shows it.
std::string describe(const Type& type);

}  // namespace toolchain::xc
