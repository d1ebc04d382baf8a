#include "toolchain/xc/desugar/bounded_entries.hpp"

#include <algorithm>
#include <utility>

namespace toolchain::xc {
namespace {

bool takes_extents(const Function& f) {
  const Signature& signature = *f.type->signature();
  const bool is_special = f.kind != Function::Kind::plain || f.is_select_handler || f.stack_pragma ||
                          f.is_main() || !f.attributes.for_clang.empty() || !f.attributes.instruction.empty();
  if (is_special || signature.is_c || signature.is_variadic || f.name->file->is_system) return false;
  return f.type->base()->is_checked_pointer() ||
         std::any_of(signature.parameters.begin(), signature.parameters.end(), [](const Parameter& p) {
           return p.type->is_checked_pointer() || p.type->lends_checked_pointers();
         });
}

// The entry with the body keeps the name in C, so that a debugger knows it by that.
void add_entry(Builder& make, Function& plain, BoundedEntries& entries) {
  make.at = plain.name;
  if (!plain.body) make.name_parameters(plain);
  BoundedEntry& entry = entries.of_plain[&plain];
  std::vector<Variable*> more;
  Expressions unknown;  // what a call from C gives for them
  for (const Variable* parameter : plain.parameters) {
    if (parameter->type->is_checked_pointer()) {
      const Extent own = entry.extents[parameter] = new_extent(make, *parameter);
      more.insert(more.end(), {own.start->variable(), own.size->variable()});
      unknown.insert(unknown.end(), {endless_extent(make).start, endless_extent(make).size});
    } else if (parameter->type->lends_checked_pointers()) {
      entry.references[parameter] = more.emplace_back(&make.temporary("extents"));
      unknown.push_back(StoredExtents(make).spare_words(*parameter->type));
    }
  }
  if (plain.type->base()->is_checked_pointer()) {
    entry.result = more.emplace_back(&make.temporary("extent"));
    unknown.push_back(room_for_extent(make));
  }

  Function& bounded = make.variant(plain, "bounded", more);
  entry.function = &bounded;
  entries.of_bounded[&bounded] = &entry;
  entries.stubs.insert(plain.body ? &plain : &bounded);
  bounded.attributes.is_noreturn = plain.attributes.is_noreturn;
  const auto give = [&](const Expr* value) { return make.block({make.stmt(Return{{value}})}); };
  if (!plain.body) {
    bounded.attributes.for_clang = " __attribute__((weak))";
    bounded.body = give(make.forward(plain, plain, {}));
    return;
  }
  bounded.attributes.symbol = bounded.c_name();
  bounded.is_only_inline = plain.is_only_inline;
  bounded.body = std::exchange(plain.body, give(make.forward(plain, bounded, unknown)));
  plain.attributes.symbol = plain.symbol();
  bounded.name = std::exchange(plain.name, make.token(plain.c_name() + "__unbounded"));
  bounded.version = std::exchange(plain.version, {});
  if (!plain.origin) {
    plain.origin = &make.unit.functions.emplace_back(Function{.name = bounded.name,
                                                              .type = plain.type,
                                                              .attributes = {.words = plain.attributes.words},
                                                              .version = bounded.version});
  }
  bounded.origin = plain.origin;
}

}  // namespace

void add_bounded_entries(Builder& make, BoundedEntries& entries) {
  for (Function* each : std::vector(make.program.functions)) {
    if (takes_extents(*each)) add_entry(make, *each, entries);
  }
}

Extent new_extent(Builder& make, const Variable& pointer) {
  const auto part = [&](std::string_view ending) {
    Variable& made =
        make.variable(fmt::format("{}__{}", pointer.name->text, ending), make.types.unsigned_int);
    made.is_written_in_par = pointer.is_written_in_par;
    return make.name(made);
  };
  return {part("start"), part("size")};
}

const Expr* room_for_extent(Builder& make) {
  const Extent endless = endless_extent(make);
  return make.word(make.literal(make.words(2), {endless.start, endless.size}));
}

}  // namespace toolchain::xc
