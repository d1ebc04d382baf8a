// A library in `ar` format. Only its index is read when it is opened, and a member only when it is wanted, so
// a link against a large library costs no more than the part that it uses.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "isa/types.hpp"
#include "toolchain/object/object.hpp"

struct Elf;  // libelf's handle

namespace toolchain {

class Archive {
 public:
  using MemberId = std::size_t;  // the offset of its header

  struct Member {
    std::string name;  // libc.a(printf.o)
    std::span<const std::uint8_t> bytes;
  };

  explicit Archive(const std::string& path);

  // The first member that defines the symbol.
  std::optional<MemberId> find(std::string_view symbol) const;
  const std::unordered_map<std::string, MemberId>& index() const { return index_; }
  std::vector<MemberId> members() const;
  Member member(MemberId id) const;

  // Adds what the object defines to the index, as that member's.
  void index_member(MemberId id, const Object& object);

  // Whether the file starts as an archive does.
  static bool is_archive(const std::string& path);

 private:
  std::string path_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::unordered_map<std::string, MemberId> index_;
};

}  // namespace toolchain
