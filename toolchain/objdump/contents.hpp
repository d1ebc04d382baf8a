// What an executable or an object holds: its sectors, and the images that they load.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "isa/board/board.hpp"
#include "isa/format/elf.hpp"
#include "isa/format/xe.hpp"

namespace toolchain::objdump {

struct Image {
  const isa::Sector* sector = nullptr;  // null if the file is just this image
  unsigned ordinal = 1;                 // among the images for its tile
  std::string heading;                  // empty for a bare ELF file
  isa::Generation generation = isa::Generation::xs1;
  std::optional<isa::ElfFile> elf;  // none for raw bytes
};

class Contents {
 public:
  explicit Contents(const std::string& path);
  Contents(const Contents&) = delete;

  std::string heading() const;
  std::vector<Image> images() const;
  std::string sector_list() const;

  // Writes each image and each description as a file of its own, and says what it wrote.
  std::string split(const std::string& directory) const;

  // Writes NAME.xb beside NAME.xe, and says so.
  std::string strip() const;

  // Puts the ELF file at `image` in place of a tile's program, in the file itself, and says so.
  std::string replace(unsigned node, unsigned tile, const std::string& image) const;

 private:
  isa::Board board() const;
  const isa::Xe& xe() const;
  Image bare_image() const;

  std::string path_;
  isa::Bytes file_;
  std::optional<isa::Xe> xe_;
};

std::string symbol_table(const isa::ElfFile& elf, bool demangle);

}  // namespace toolchain::objdump
