#include "toolchain/mapper/inputs.hpp"

#include "isa/error.hpp"
#include "isa/files.hpp"
#include "toolchain/assembler/assembler.hpp"
#include "toolchain/migration/ir_object.hpp"
#include "toolchain/object/entries.hpp"
#include "toolchain/object/object_file.hpp"
#include "toolchain/object/versions.hpp"
#include "toolchain/object/word_stack.hpp"

namespace toolchain::mapper {
namespace {

// A few instructions that are long on XS1, such as `clz`, are only short on later chips.
void shorten(Object& object, isa::Generation generation) {
  for (Section& section : object.sections) {
    for (Fragment& fragment : section.fragments) {
      auto* code = std::get_if<fragment::Code>(&fragment.content);
      if (code != nullptr && code->operand.empty() && !encode(generation, code->instruction))
        code->instruction.size = 2;
    }
  }
}

}  // namespace

Inputs::Inputs(std::vector<Input> inputs, isa::Generation generation) : generation_(generation) {
  for (Input& input : inputs) {
    if (!input.object && Archive::is_archive(input.name)) {
      Library& library = libraries_.emplace_back(Library{Archive(input.name), {}, std::move(input.members)});
      for (const auto& [id, object] : library.in_memory) {
        library.archive.index_member(id, object);
        versions_.merge(versions_defined(object));
      }
      for (const auto& entry : library.archive.index()) library_defining_.emplace(entry.first, &library);
      continue;
    }
    if (!input.object) input.object = read_object(isa::read_bytes(input.name), input.name);
    versions_.merge(versions_defined(*input.object));
    far_calls_.learn(*input.object);
  }
  for (Input& input : inputs) {
    if (input.object) objects_.push_back(&add(input.name, std::move(*input.object)));
  }
}

// An object holds instructions and not their encodings, so one made for XS1 also serves on XS2.
const Module& Inputs::add(const std::string& name, Object object) {
  if (!can_link(object.generation, generation_)) {
    isa::fail("{}: this was built for {}, and the target is an {} board; give the same -target to each step",
              name, names_of(object.generation).name, names_of(generation_).name);
  }
  if (migration::ir_within(object, name))
    isa::fail("{}: it was compiled for a board with an RV32 core; link it with xcc and the same -target",
              name);
  fall_back_to_general_forms(object, versions_);
  const isa::Chip chip = chip_of(generation_);
  if (object.generation != generation_) shorten(object, generation_);
  if (stack_alignment_of(object) < chip.stack_alignment) migrate_word_stack(object);
  if (chip.dual_issue) {
    const std::vector<bool> needed = symbols_needing_entry(object);
    insert_entries(object, [&](SymbolId id) { return needed[id]; });
    add_entry_stubs(object);
  }
  if (chip.cache) far_calls_.rewrite(object);
  return modules_.emplace_back(name, std::move(object));
}

const Module* Inputs::member_defining(std::string_view symbol) {
  const auto found = library_defining_.find(symbol);
  if (found == library_defining_.end()) return nullptr;
  Library& library = *found->second;
  const Archive::MemberId id = *library.archive.find(symbol);
  const Module*& module = library.members[id];
  if (module == nullptr) {
    const Archive::Member member = library.archive.member(id);
    const auto given = library.in_memory.find(id);
    module = &add(member.name, given == library.in_memory.end() ? read_object(member.bytes, member.name)
                                                                : std::move(given->second));
  }
  return module;
}

const Module& Inputs::generate(const std::string& name, std::string_view assembly) {
  return add(name, assemble(assembly, name, {.generation = generation_, .line_info = false}));
}

}  // namespace toolchain::mapper
