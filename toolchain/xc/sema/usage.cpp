// The stored form of a file's usage. One description of the fields serves for both writing and reading.
#include "toolchain/xc/sema/usage.hpp"

#include <unordered_set>

#include "isa/format/byte_stream.hpp"
#include "isa/format/xc_names.hpp"

namespace toolchain::xc {
namespace {

constexpr std::uint64_t version = 1;

template <typename T, typename Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

void fields(auto& io, Is<Place> auto& p) { io(p.file, p.line, p.column, p.spelling, p.occurrence); }
void fields(auto& io, Is<CallSite> auto& c) { io(c.place, c.name, c.key); }
void fields(auto& io, Is<Access> auto& a) {
  io(a.place, a.name, a.key, a.path, a.kind, a.passed_through, a.is_certain);
}
void fields(auto& io, Is<CodeUsage> auto& c) { io(c.accesses, c.calls, c.selects); }
void fields(auto& io, Is<Heading> auto& h) { io(h.place, h.code); }
void fields(auto& io, Is<Concurrency> auto& c) { io(c.place, c.callee, c.branches); }
void fields(auto& io, Is<FunctionUsage> auto& f) { io(f.key, f.has_par, f.body); }
void fields(auto& io, Is<Usage> auto& u) { io(u.functions, u.concurrencies, u.headings); }

struct Writer {
  isa::ByteWriter out;

  void operator()(const auto&... items) { (put(items), ...); }
  void put(const std::string& text) { out.counted(text); }
  template <typename T>
  void put(const std::vector<T>& list) {
    out.uleb(list.size());
    for (const T& item : list) put(item);
  }
  template <typename T>
  void put(const T& item) {
    if constexpr (std::is_class_v<T>) {
      fields(*this, item);
    } else {
      out.uleb(static_cast<std::uint64_t>(item));
    }
  }
};

struct Reader {
  isa::ByteReader in;
  int file;

  void operator()(auto&... items) { (get(items), ...); }
  void get(std::string& text) { text = in.counted(); }
  void get(Access::Kind& kind) { kind = static_cast<Access::Kind>(in.below(3)); }
  template <typename T>
  void get(std::vector<T>& list) {
    for (isa::Word left = in.count(); left > 0; --left) get(list.emplace_back());
  }
  template <typename T>
  void get(T& item) {
    if constexpr (std::is_class_v<T>) {
      fields(*this, item);
    } else {
      item = static_cast<T>(in.uleb());
    }
    if constexpr (requires { item.key; }) qualify(item.key);
    if constexpr (requires { item.callee; }) qualify(item.callee);
  }
  void qualify(std::string& key) const {
    if (key.starts_with(private_mark)) key += fmt::format("/{}", file);
  }
};

}  // namespace

std::string serialise(const Usage& usage) {
  Writer writer;
  writer(version, usage);
  return {writer.out.bytes.begin(), writer.out.bytes.end()};
}

void add_usage(Usage& program, const std::string& bytes, int file) {
  const isa::Bytes data(bytes.begin(), bytes.end());
  Reader reader{{data, "an XC object's record of what it uses"}, file};
  if (reader.in.uleb() != version) isa::fail("an XC object is from another version of xcc; compile it again");
  reader(program);
}

void fall_back_to_general_forms(Usage& program) {
  std::unordered_set<std::string_view> defined;
  for (const FunctionUsage& function : program.functions) defined.insert(function.key);
  const auto resolve = [&](std::string& key) {
    if (!defined.contains(key)) key.resize(isa::xc_general_symbol(key).size());
  };
  const auto resolve_calls = [&](CodeUsage& code) {
    for (CallSite& call : code.calls) resolve(call.key);
  };
  for (FunctionUsage& function : program.functions) resolve_calls(function.body);
  for (Heading& heading : program.headings) resolve_calls(heading.code);
  for (Concurrency& each : program.concurrencies) {
    resolve(each.callee);
    for (CodeUsage& branch : each.branches) resolve_calls(branch);
  }
}

}  // namespace toolchain::xc
