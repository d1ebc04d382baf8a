#include "toolchain/mapper/init_sections.hpp"

#include <algorithm>

#include "isa/error.hpp"

namespace toolchain::mapper {
namespace {

bool any_has_section(const Inputs& inputs, std::string_view name) {
  return std::ranges::any_of(inputs.objects(), [&](const Module* module) {
    return std::ranges::count(module->object.sections, name, &Section::name) != 0;
  });
}

// The pieces may use any register.
std::string frame(std::string_view name, std::string_view list) {
  return fmt::format(R"(
    .section .{0}.begin, "ax"
    .type _{0}, @function
    _{0}: ENTSP_lu6 8
    .irp n, 4, 5, 6, 7, 8, 9, 10; stw r\n, sp[\n - 3]; .endr
    .section .{0}.end, "ax"
    .irp n, 4, 5, 6, 7, 8, 9, 10; ldw r\n, sp[\n - 3]; .endr
    retsp 8
    .section .{1}.{0}, "aw"
    .word _{0}
  )",
                     name, list);
}

// Every tile runs the pieces, and they tell which one it is from this table of network ids.
std::string tile_table(const isa::Board& board) {
  std::string text = ".section .cp.rodata\n.weak tile\ntile:\n";
  for (unsigned n = 0; const auto index = board.find_tile(fmt::format("tile[{}]", n)); ++n)
    text += fmt::format(".short {}\n", board.tiles[*index].id);
  return text;
}

}  // namespace

const Module* frame_init_sections(Inputs& inputs, const isa::Board& board) {
  std::string text;
  if (any_has_section(inputs, ".init")) text += frame("init", "ctors") + tile_table(board);
  if (any_has_section(inputs, ".fini")) text += frame("fini", "dtors");
  return text.empty() ? nullptr : &inputs.generate("(.init and .fini)", text);
}

}  // namespace toolchain::mapper
