#include "toolchain/objdump/contents.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "isa/board/package.hpp"
#include "isa/error.hpp"
#include "isa/files.hpp"
#include "isa/format/cxx_names.hpp"
#include "toolchain/objdump/stripping.hpp"
#include "toolchain/object/object_file.hpp"

namespace toolchain::objdump {
namespace {

using isa::Sector;
using isa::SectorType;

bool is_image(const Sector& sector) {
  return sector.type == SectorType::elf || sector.type == SectorType::binary;
}

// The tile's program, or null.
auto* last_image(auto& sectors, unsigned node, unsigned tile) {
  const auto found = std::find_if(sectors.rbegin(), sectors.rend(), [&](const Sector& sector) {
    return is_image(sector) && sector.node == node && sector.tile == tile;
  });
  return found == sectors.rend() ? nullptr : &*found;
}

// Counts the images for each tile. The first of two is the code that sets the board up.
class Ordinals {
 public:
  unsigned next(const Sector& sector) { return ++counts_[{sector.node, sector.tile}]; }

 private:
  std::map<std::pair<unsigned, unsigned>, unsigned> counts_;
};

std::string type_name(SectorType type) {
  switch (type) {
    case SectorType::binary: return "BINARY";
    case SectorType::elf: return "ELF";
    case SectorType::system_config: return "SYSCONFIG";
    case SectorType::node_descriptor: return "NODEDESC";
    case SectorType::go_to: return "GOTO";
    case SectorType::call: return "CALL";
    case SectorType::xn: return "XN";
    case SectorType::program_info: return "PROGINFO";
    case SectorType::xscope: return "XSCOPE";
    default: return fmt::format("Type {:#x}", isa::raw(type));
  }
}

std::string_view description_file(SectorType type) {
  switch (type) {
    case SectorType::system_config: return "config.xml";
    case SectorType::xn: return "platform_def.xn";
    case SectorType::program_info: return "program_info.txt";
    case SectorType::xscope: return "xscope.xscope";
    default: return {};
  }
}

std::string image_file(const Sector& sector, unsigned ordinal) {
  return fmt::format("image_n{}c{}{}.{}", sector.node, sector.tile,
                     ordinal > 1 ? fmt::format("_{}", ordinal) : "",
                     sector.type == SectorType::elf ? "elf" : "bin");
}

std::string_view section_name(const isa::ElfFile& elf, const isa::ElfSymbol& symbol) {
  if (!symbol.defined()) return "*UND*";
  if (symbol.absolute()) return "*ABS*";
  return symbol.section < elf.sections().size() ? elf.sections()[symbol.section].name : "*COM*";
}

}  // namespace

Contents::Contents(const std::string& path) : path_(path), file_(isa::read_bytes(path)) {
  if (!isa::is_elf(file_)) xe_ = isa::parse_xe(file_, path);
}

const isa::Xe& Contents::xe() const {
  if (!xe_) isa::fail("{}: this is an ELF file, which has no sectors", path_);
  return *xe_;
}

isa::Board Contents::board() const {
  const Sector* config = xe().find(SectorType::system_config);
  return config != nullptr ? isa::board_from_config(config->text(), path_) : isa::default_board();
}

std::string Contents::heading() const {
  return fmt::format("{}: file format: {}\n", path_, xe_ ? "xcore-xe" : "elf32");
}

// ELF does not tell XS1 from XS2. Our objects say which they are for, and a program starts at the base of its
// RAM.
Image Contents::bare_image() const {
  Image image{.elf = isa::ElfFile(file_, path_)};
  for (const isa::GenerationNames& names : isa::generations)
    if (image.elf->entry() == chip_of(names.generation).ram_base) image.generation = names.generation;
  if (image.elf->section(".xmap.object") != nullptr) image.generation = read_object(file_, path_).generation;
  return image;
}

std::vector<Image> Contents::images() const {
  std::vector<Image> images;
  if (!xe_) {
    images.push_back(bare_image());
    return images;
  }
  const isa::Board board = this->board();
  Ordinals ordinals;
  for (const Sector& sector : xe_->sectors) {
    if (!is_image(sector)) continue;
    Image image{&sector, ordinals.next(sector)};
    const auto index = board.find_tile(sector.node, sector.tile);
    if (index) image.generation = board.tiles[*index].chip.generation;
    image.heading =
        fmt::format("\nLoadable {} for {} (node \"{}\", tile {}):\n", image.ordinal,
                    index ? board.tiles[*index].name : "an unnamed tile", sector.node, sector.tile);
    if (sector.type == SectorType::elf) image.elf.emplace(sector.data, path_);
    images.push_back(std::move(image));
  }
  return images;
}

std::string Contents::sector_list() const {
  std::string text =
      fmt::format("\nXmos binary sector information: file: {}, version {}\n\n", path_, xe().version);
  unsigned number = 0;
  for (const Sector& sector : xe().sectors) {
    text += fmt::format("{}: {} sector.", number++, type_name(sector.type));
    if (sector.addresses_tile()) {
      text += fmt::format(" Address: {:#010x}, node: {}, tile: {}", sector.address, sector.node, sector.tile);
    }
    if (!sector.data.empty())
      text += fmt::format("{} {} bytes", sector.addresses_tile() ? "," : "", sector.data.size());
    text += '\n';
  }
  return text + fmt::format("{}: Last sector.\n", number);
}

std::string Contents::split(const std::string& directory) const {
  const std::vector<Sector>& sectors = xe().sectors;
  if (!directory.empty()) std::filesystem::create_directories(directory);
  std::string text;
  const auto write = [&](std::string_view name, std::string_view contents) {
    const std::string path = std::filesystem::path(directory) / name;
    isa::write_file(path, contents);
    text += fmt::format("Written: {}\n", path);
  };
  Ordinals ordinals;
  for (const Sector& sector : sectors) {
    if (is_image(sector)) {
      const unsigned ordinal = ordinals.next(sector);
      write(image_file(sector, ordinal), sector.text());
      // Scripts look for a tile's program as its second image, since XMOS's tools always put another first.
      if (ordinal == 1 && &sector == last_image(sectors, sector.node, sector.tile) &&
          board().tiles.size() > 1)
        write(image_file(sector, 2), sector.text());
    } else if (sector.type == SectorType::system_config && xe().find(SectorType::xn) == nullptr) {
      const bool lists_pins = sector.text().find("<Pins") != std::string_view::npos;
      write(description_file(sector.type),
            lists_pins ? std::string(sector.text()) : isa::with_pin_list(sector.text(), board()));
      write(description_file(SectorType::xn), isa::summary_xn(board()));
    } else if (const std::string_view name = description_file(sector.type); !name.empty()) {
      write(name, sector.text());
    }
  }
  return text;
}

std::string Contents::strip() const {
  const std::string path = std::filesystem::path(path_).replace_extension(".xb");
  isa::write_file(path, isa::serialise(stripped(xe(), path_)));
  return fmt::format("Written: {}\n", path);
}

std::string Contents::replace(unsigned node, unsigned tile, const std::string& image) const {
  isa::Xe changed = xe();
  Sector* program = last_image(changed.sectors, node, tile);
  if (program == nullptr || program->type != SectorType::elf)
    isa::fail("{}: there is no ELF image for tile {} of node {} to replace", path_, tile, node);
  program->data = isa::read_bytes(image);
  if (isa::ElfFile(program->data, image).segments().empty())
    isa::fail("{}: this has nothing to load; give an image that --split wrote", image);
  isa::allow_to_replace(path_);
  isa::write_file(path_, isa::serialise(changed));
  return fmt::format("Replaced the image for tile {} of node {} with {}\n", tile, node, image);
}

std::string symbol_table(const isa::ElfFile& elf, bool demangle) {
  std::string text = "\nSYMBOL TABLE:\n";
  for (const isa::ElfSymbol& symbol : elf.symbols()) {
    if (symbol.name.empty()) continue;
    text += fmt::format("{:#010x} {} {} {:16} {:#010x} {}\n", symbol.value, "lgw"[isa::raw(symbol.binding)],
                        " OFdf"[isa::raw(symbol.kind)], section_name(elf, symbol), symbol.size,
                        demangle ? isa::cxx_signature(symbol.name) : symbol.name);
  }
  return text;
}

}  // namespace toolchain::objdump
