#include "toolchain/object/archive.hpp"

#include <ar.h>
#include <fcntl.h>
#include <libelf.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "isa/error.hpp"
#include "isa/files.hpp"
#include "toolchain/object/object_file.hpp"

namespace toolchain {
namespace {

using Handle = std::unique_ptr<Elf, int (*)(Elf*)>;

Handle open_mapped(const std::string& path) {
  isa::protect_input(path);
  elf_version(EV_CURRENT);
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) isa::fail("{}: cannot read: {}", path, std::strerror(errno));
  Handle elf(elf_begin(descriptor, ELF_C_READ_MMAP, nullptr), elf_end);
  if (elf) elf_cntl(elf.get(), ELF_C_FDREAD);
  close(descriptor);
  if (!elf || elf_kind(elf.get()) != ELF_K_AR) isa::fail("{}: not an archive", path);
  return elf;
}

}  // namespace

bool Archive::is_archive(const std::string& path) {
  std::string start(SARMAG, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), SARMAG);
  if (start == "!<thin>\n")
    isa::fail("{}: a thin archive cannot be linked; make it without ar's T option", path);
  return start == ARMAG;
}

Archive::Archive(const std::string& path) : path_(path), elf_(open_mapped(path)) {
  std::size_t count = 0;
  const Elf_Arsym* symbols = elf_getarsym(elf_.get(), &count);
  index_.reserve(count);
  for (std::size_t i = 0; i + 1 < count; ++i) index_.emplace(symbols[i].as_name, symbols[i].as_off);
  if (!index_.empty()) return;
  // It was made without an index.
  for (const MemberId id : members()) {
    const Member next = member(id);
    index_member(id, read_object(next.bytes, next.name));
  }
}

void Archive::index_member(MemberId id, const Object& object) {
  for (const Symbol& symbol : object.symbols) {
    if (symbol.binding != Symbol::Binding::local && symbol.definition != Symbol::Definition::none)
      index_.emplace(symbol.name, id);
  }
}

std::vector<Archive::MemberId> Archive::members() const {
  std::vector<MemberId> ids;
  std::size_t size = 0;
  const char* file = elf_rawfile(elf_.get(), &size);
  for (MemberId id = SARMAG; id < size;) {
    const std::size_t bytes = member(id).bytes.size();
    // Neither the index nor the table of long names is a member.
    if (file[id] != '/' || std::isdigit(file[id + 1]) != 0) ids.push_back(id);
    id += sizeof(ar_hdr) + bytes + bytes % 2;
  }
  return ids;
}

std::optional<Archive::MemberId> Archive::find(std::string_view symbol) const {
  const auto found = index_.find(std::string(symbol));
  return found == index_.end() ? std::nullopt : std::optional(found->second);
}

Archive::Member Archive::member(MemberId id) const {
  std::size_t size = 0;
  const auto* file = reinterpret_cast<const std::uint8_t*>(elf_rawfile(elf_.get(), &size));
  const std::size_t start = id + sizeof(ar_hdr);
  const bool found = start <= size && elf_rand(elf_.get(), id) == id;
  const Handle elf(found ? elf_begin(-1, ELF_C_READ_MMAP, elf_.get()) : nullptr, elf_end);
  const Elf_Arhdr* header = elf ? elf_getarhdr(elf.get()) : nullptr;
  if (header == nullptr || static_cast<std::size_t>(header->ar_size) > size - start) {
    isa::fail("{}: the archive is cut short or corrupt", path_);
  }
  return {fmt::format("{}({})", path_, header->ar_name),
          {file + start, static_cast<std::size_t>(header->ar_size)}};
}

}  // namespace toolchain
