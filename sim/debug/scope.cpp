#include "sim/debug/scope.hpp"

#include <dwarf.h>

#include <algorithm>

#include "isa/format/xc_names.hpp"
#include "sim/debug/source.hpp"

namespace sim::debug {
namespace {

bool is_variable(Dwarf_Die entry) {
  return dwarf_tag(&entry) == DW_TAG_variable || dwarf_tag(&entry) == DW_TAG_formal_parameter;
}

}  // namespace

std::vector<std::pair<unsigned, Address>> saved_registers(const Run& run, const Focus& focus,
                                                          const Frame& frame) {
  const Run::LoadedTile& tile = *run.tile(focus.tile);
  const Address entry = tile.stacks.unwinder(focus.thread).stack_at(frame.sp).entry;
  const auto shape = tile.view.program().frame_at(frame.pc, entry);
  std::vector<std::pair<unsigned, Address>> slots;
  if (!shape || !shape->rule) return slots;
  for (const auto& [number, offset] : shape->rule->saved) slots.emplace_back(number, frame.base + offset);
  return slots;
}

std::vector<FrameState> unwind_to(const Run& run, const Focus& focus) {
  const Unwinder unwinder = run.tile(focus.tile)->stacks.unwinder(focus.thread);
  return unwinder.unwind_with_registers(run.thread(focus.tile, focus.thread), focus.frame + 1);
}

Scope::Scope(const Run& run, const Focus& focus) : Scope(run, focus, unwind_to(run, focus).back()) {}

Scope::Scope(const Run& run, const Focus& focus, const FrameState& frame)
    : run_(run),
      focus_(focus),
      tile_(run.tile(focus.tile)->view),
      thread_(run.thread(focus.tile, focus.thread)),
      frame_(frame) {
  thread_.registers = frame.registers;

  const isa::Abi& abi = abi_of(thread_.isa);
  for (unsigned number = 0; number < abi.register_count(); ++number)
    registers_.emplace_back(abi.register_names[number], thread_.registers[number]);
  registers_.emplace_back("pc", raw(frame_.resumption()));
  const bool is_xcore = thread_.isa == isa::Isa::xcore;
  if (is_xcore) {
    const Thread& t = tile_.tile().threads[focus.thread];
    registers_.emplace_back("sr", t.status_register());
    for (const auto& [name, field] : kernel_registers) registers_.emplace_back(name, t.*field);
  }
  blocks_ = blocks_at(frame_.pc);

  // The code for a `par` moves sp without the compiler's knowledge.
  const Program& program = tile_.program();
  const Address body = after_prologue(program, program.function_start(frame_.pc).value_or(frame_.pc));
  const auto shape = !is_xcore || frame_.pc < body ? std::nullopt : program.frame_at(body, body);
  if (shape && shape->rule && shape->rule->base_register == Context::sp) {
    thread_.registers[Context::sp] = raw(frame_.base) - shape->rule->base_offset;
  }
}

std::vector<Dwarf_Die> Scope::entries(std::span<const std::uint64_t> offsets) const {
  std::vector<Dwarf_Die> found;
  for (const std::uint64_t offset : offsets) {
    Dwarf_Die entry;
    if (dwarf_offdie(tile_.program().debug_info()->handle(), offset, &entry)) found.push_back(entry);
  }
  return found;
}

std::vector<Dwarf_Die> Scope::blocks_at(Address pc) const {
  if (!tile_.program().elf()) return {};
  std::vector<Dwarf_Die> blocks = entries(tile_.program().debug_info()->scopes_at(pc));
  std::ranges::reverse(blocks);
  return blocks;
}

// Each source file may have a static of that name. The one in the frame's own file wins.
std::optional<Dwarf_Die> Scope::global(const std::string& name, int tag) const {
  if (!tile_.program().elf()) return std::nullopt;
  std::optional<Dwarf_Die> found;
  for (Dwarf_Die entry : entries(tile_.program().debug_info()->definitions_of(name))) {
    if (dwarf_tag(&entry) != tag) continue;
    if (!blocks_.empty() && entry.cu == blocks_.back().cu) return entry;
    if (!found) found = entry;
  }
  return found;
}

std::vector<std::pair<std::string, Value>> Scope::locals(Locals which) {
  std::vector<std::pair<std::string, Value>> found = stored_locals(which);
  const Memory& ram = tile_.memory();
  for (auto& [name, value] : found) {
    const bool is_known = value.address ? can_read(ram, *value.address, 4) : !value.bytes.empty();
    if (!is_known || !value.type->name.starts_with(isa::xc_reference_type)) continue;
    if (const Address target{static_cast<Word>(value.integer(ram))}; target != Address{})
      value = Value{value.type->target, target};
  }
  return found;
}

std::vector<std::pair<std::string, Value>> Scope::stored_locals(Locals which) {
  const int tag = which == Locals::arguments ? DW_TAG_formal_parameter : DW_TAG_variable;
  std::vector<std::pair<std::string, Value>> found;
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    // A frame is named after the function that holds it, so the arguments of an inlined one count as its
    // locals.
    const bool is_function = i + 1 == blocks_.size();
    for_each_child(blocks_[i], [&](Dwarf_Die entry) {
      const bool is_wanted =
          is_function ? dwarf_tag(&entry) == tag : which == Locals::variables && is_variable(entry);
      if (is_wanted && !name_of(entry).empty()) found.emplace_back(name_of(entry), value_of(entry));
    });
  }
  return found;
}

std::vector<std::pair<std::string, Value>> Scope::globals() {
  std::vector<std::pair<std::string, Value>> found;
  Dwarf_Die file;
  if (blocks_.empty() || !dwarf_diecu(&blocks_.back(), &file, nullptr, nullptr)) return found;
  for_each_child(file, [&](Dwarf_Die entry) {
    if (!is_variable(entry) || name_of(entry).empty() || dwarf_hasattr(&entry, DW_AT_declaration) != 0)
      return;
    found.emplace_back(name_of(entry), value_of(entry));
  });
  return found;
}

std::optional<Value> Scope::variable(const std::string& name) {
  for (const Locals which : {Locals::variables, Locals::arguments}) {
    for (auto& [local, value] : locals(which)) {
      if (local == name) return std::move(value);
    }
  }
  if (auto member = member_of_this(name)) return member;
  if (const auto found = global(name, DW_TAG_variable)) return value_of(*found);
  if (const auto enumeration = global(name, DW_TAG_enumeration_type)) {
    const Type* type = types.described_by(*enumeration);
    for (const auto& [enumerator, number] : type->enumerators) {
      if (enumerator == name) return Value::of(type, number);
    }
  }
  return symbol(name);
}

std::optional<Value> Scope::member_of_this(const std::string& name) {
  for (const auto& [argument, pointer] : locals(Locals::arguments)) {
    if (argument != "this" || !pointer.type->target || (!pointer.address && pointer.bytes.empty())) continue;
    const Value object{pointer.type->target, Address{static_cast<Word>(pointer.integer(tile_.memory()))}};
    return object.member_named(name, tile_.memory());
  }
  return std::nullopt;
}

std::optional<Value> Scope::symbol(const std::string& name) {
  const isa::ElfFile* elf = tile_.program().elf();
  const isa::ElfSymbol* symbol = elf ? elf->symbol(name) : nullptr;
  if (!symbol) return std::nullopt;
  const isa::ElfSection* section = elf->section_at(symbol->address());
  if (symbol->absolute() || !section) return Value::of(types.integer(4, false), symbol->value);
  if (section->executable()) return Value{function_type(symbol->address()), symbol->address()};
  const Word words = elf->extent(*symbol) / 4;
  const Type* word = types.integer(4, true);
  return Value{words > 1 ? types.array_of(word, words) : word, symbol->address()};
}

std::optional<Value> Scope::machine_value(const std::string& name) {
  if (name == "cycle") return Value::of(types.integer(8, false), raw(run_.now()));
  if (name == "thread") return Value::of(types.integer(4, true), focus_.thread);
  const auto found = std::ranges::find(registers_, name, &Registers::value_type::first);
  if (found == registers_.end()) return std::nullopt;
  constexpr std::array<std::string_view, 9> pointers{"cp", "dp", "sp", "lr", "pc", "spc", "kep", "ksp", "ra"};
  const bool is_pointer = std::ranges::count(pointers, name) != 0;
  Value value =
      Value::of(is_pointer ? types.pointer_to(types.none()) : types.integer(4, true), found->second);
  if (const auto number = abi_of(thread_.isa).register_named(name)) {
    value.homes = homes_of_register(*number, 4);
  } else if (focus_.frame == 0 || name != "pc") {
    value.homes = homes_in_register(name, 4);
  }
  return value;
}

const Type* Scope::type_named(const std::string& name) {
  const std::size_t space = name.find(' ');
  const std::string keyword = space == std::string::npos ? "" : name.substr(0, space);
  const std::string own_name = name.substr(space + 1);
  const int tag = keyword == "struct"  ? DW_TAG_structure_type
                  : keyword == "union" ? DW_TAG_union_type
                  : keyword == "enum"  ? DW_TAG_enumeration_type
                                       : DW_TAG_typedef;
  const auto found = global(own_name, tag);
  return found && name_of(*found) == own_name ? types.described_by(*found) : nullptr;
}

const Type* Scope::function_type(Address pc) {
  const std::vector<Dwarf_Die> blocks = blocks_at(pc);
  return blocks.empty() ? types.function() : types.described_by(blocks.back());
}

Value Scope::value_of(Dwarf_Die variable) {
  const Type* type = types.of(variable);
  Dwarf_Attribute attribute;
  Dwarf_Word constant = 0;
  if (dwarf_formudata(dwarf_attr(&variable, DW_AT_const_value, &attribute), &constant) == 0)
    return Value::of(type, constant);
  return dwarf_attr(&variable, DW_AT_location, &attribute) ? locate(type, attribute) : Value{type};
}

}  // namespace sim::debug
