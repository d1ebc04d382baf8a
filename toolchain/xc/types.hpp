// XC's types: those of C as the XS1 ABI lays them out, and references, lists of results and resources.
// A resource is one word at run time, its identifier; the type says what may be done with it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace toolchain::xc {

struct Record;
struct Signature;
struct Token;

// No object is larger.
inline constexpr std::int64_t max_object_size = std::int64_t{1} << 30;

struct Type {
  enum class Kind {
    none,  // void
    integer,
    floating,
    pointer,
    reference,
    array,
    function,
    record,
    results,  // {int, int}, with a field for each
    null,
    chan,
    chanend,
    port,
    timer,
    clock,
    tileref
  };
  enum class Direction { both, in, out, any };  // `any` is a `void port`

  Kind kind = Kind::none;
  std::string_view c_name;  // of a number
  int bytes = 4;            // of anything but an array or a record
  bool is_unsigned = false;
  bool is_const = false;
  bool is_volatile = false;
  bool is_nullable = false;
  bool is_unsafe = false;  // a pointer that the rules of `par` do not follow
  bool is_streaming = false;
  bool is_buffered = false;
  Direction direction = Direction::both;
  int transfer_width = 0;
  const Type* base = nullptr;   // what is pointed to, referred to, held or returned
  std::int64_t length = -1;     // of an array; -1 if it is open
  std::string_view bound_name;  // the parameter that gives an open array's length, as in `int a[n]`
  Record* record = nullptr;
  const Signature* signature = nullptr;
  std::string_view alias;  // the typedef that named it
  int depth = 0;           // how many pointers, arrays and functions it is built from

  bool is(Kind k) const { return kind == k; }
  bool is_integer() const { return is(Kind::integer); }
  bool is_number() const { return is_integer() || is(Kind::floating); }
  bool is_scalar() const { return is_number() || is(Kind::pointer); }
  bool is_array() const { return is(Kind::array); }
  bool is_open_array() const { return is_array() && length < 0; }
  bool is_channel() const { return is(Kind::chan) || is(Kind::chanend); }
  bool is_resource() const { return kind >= Kind::chan; }
  bool is_aggregate() const { return is_array() || is(Kind::record); }

  // What an array holds in the end, or else the type itself.
  const Type& element() const { return is_array() ? base->element() : *this; }
  // Whether it is, or has somewhere inside it, a resource of that kind.
  bool holds(Kind resource) const;
  bool holds_resources() const;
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
};

struct Record {
  std::string_view tag;
  std::string c_tag;  // unique in the file
  bool is_union = false;
  bool is_complete = false;
  bool is_packed = false;
  int pack = 0;  // from #pragma pack
  std::vector<Field> fields;
  std::map<std::string_view, std::size_t> index;  // for each name, the field that is it or holds it
  std::int64_t size = 0;
  int alignment = 1;
  int depth = 0;
  unsigned resources = 0;  // a bit for each kind that it holds
  std::int64_t resource_count = 0;

  void lay_out();
};

struct Parameter {
  const Token* name = nullptr;
  const Type* type = nullptr;
};

struct Signature {
  std::vector<Parameter> parameters;
  bool is_variadic = false;
  bool is_c = false;  // declared in extern "C"

  // The length of an open array travels as a hidden argument, after the declared ones.
  bool has_hidden_bound(std::size_t parameter) const;
};

// Owns the types of one file.
class Types {
 public:
  const Type* add(Type type);
  const Type* integer(int bytes, bool is_unsigned);
  const Type* derived(Type::Kind kind, const Type* base);
  const Type* pointer_to(const Type* base) { return derived(Type::Kind::pointer, base); }
  const Type* array_of(const Type* base, std::int64_t length);
  const Type* qualified(const Type* type, bool is_const, bool is_volatile);

  // C's conversions: of an array or function to a pointer, of a small integer to int, and of two operands.
  const Type* decayed(const Type* type);
  const Type* promoted(const Type* type);
  const Type* common(const Type* a, const Type* b);

 private:
  std::deque<Type> all_;
  std::map<int, const Type*> integers_;

 public:
  const Type* const none = add({});
  const Type* const signed_int = integer(4, false);
  const Type* const unsigned_int = integer(4, true);
  const Type* const character =
      add({.kind = Type::Kind::integer, .c_name = "char", .bytes = 1, .is_unsigned = true});
  const Type* const boolean =
      add({.kind = Type::Kind::integer, .c_name = "_Bool", .bytes = 1, .is_unsigned = true});
  const Type* const single = add({.kind = Type::Kind::floating, .c_name = "float"});
  const Type* const real = add({.kind = Type::Kind::floating, .c_name = "double", .bytes = 8});
};

// Whether the two are one type, but for qualifiers and the lengths of open arrays.
bool compatible(const Type& a, const Type& b);

// The type as a message shows it.
std::string describe(const Type& type);

}  // namespace toolchain::xc
