#include "toolchain/xc/desugar/stored_extents.hpp"

#include "toolchain/xc/tree/constant.hpp"

namespace toolchain::xc {
namespace {

enum { last_word, start_word, size_word };

// The variable or the field that the pointer is, or is an element of.
const Expr& holder_of(const Expr& pointer) {
  const Expr& e = pointer.bare();
  const auto* subscript = e.as<Subscript>();
  return subscript && subscript->array->type->is_array() ? holder_of(*subscript->array) : e;
}

std::size_t hidden_field(const Member& member) {
  return member.object->type->record()->fields[member.field].extents;
}

const Expr* with_holder(Builder& make, const Expr& pointer, const Expr* holder,
                        const StoredExtents::Lower& lower) {
  const Expr& e = pointer.bare();
  if (&e == &holder_of(e)) return holder;
  Expr element = e;
  auto& form = std::get<Subscript>(element.form);
  form.array = with_holder(make, *form.array, holder, lower);
  form.index = lower(form.index);
  return &make.unit.expressions.emplace_back(std::move(element));
}

void add_words(Builder& make, Initializer& words, std::int64_t first, const Initializer& pointers,
               const Type& type, const StoredExtents::ExtentOf& extent_of) {
  for (const Initializer& part : pointers.parts)
    add_words(make, words, first + part.position * type.base()->size() / 4 * extent_words, part, *type.base(),
              extent_of);
  const std::optional<Extent> extent = pointers.value ? extent_of(*pointers.value) : std::nullopt;
  if (!extent || !integer_value(*extent->size)) return;
  words.parts.insert(words.parts.end(), {{make.word(pointers.value), first + last_word},
                                         {extent->start, first + start_word},
                                         {extent->size, first + size_word}});
}

}  // namespace

Extent endless_extent(Builder& make) {
  return {make.number(1), make.number(UINT32_MAX, make.types.unsigned_int)};
}

Variable& StoredExtents::add_variable(const Variable& pointers) {
  const bool is_static = pointers.is_static();
  Variable& made = make_.variable(fmt::format("{}__extents", pointers.name->text),
                                  make_.words(pointers.type->size() / 4 * extent_words),
                                  is_static ? pointers.storage : Variable::Storage::local);
  made.is_defined = true;
  // The file that gives the pointer its value has the words that count. If that file is C, any other's will
  // do.
  if (pointers.storage == Variable::Storage::global &&
      (!pointers.initializer || !pointers.attributes.for_clang.empty()))
    made.attributes.for_clang = " __attribute__((weak))";
  words_[&pointers] = &made;
  return made;
}

bool StoredExtents::has_slot(const Expr& pointer) const {
  const Type& each = pointer.type->element();
  if (!pointer.is_lvalue || !each.is_checked_pointer() || each.is_volatile) return false;
  const Expr& holder = holder_of(pointer);
  const auto* member = holder.as<Member>();
  return member ? holder.is_lvalue && hidden_field(*member) != 0 : words_.contains(holder.variable());
}

StoredExtents::Slot StoredExtents::slot(const Expr& pointer, const Lower& lower) {
  Slot result;
  const auto pinned = [&](const Expr* object) {
    const Expr* address = make_.unary("&", object);
    const Variable& place = make_.temporary("place", address->type);
    result.finding.push_back(make_.declare(place, address));
    return make_.unary("*", make_.name(place));
  };
  const Expr* holder = &holder_of(pointer);
  if (const auto* member = holder->as<Member>()) {
    const Expr* object = pinned(lower(member->object));
    holder = make_.member(object, member->field);
    result.words = make_.word(make_.member(object, hidden_field(*member)));
  } else {
    result.words = make_.word(make_.name(*words_.at(holder->variable())));
  }
  result.pointer = holder;
  if (!holder->type->is_array()) return result;
  if (&pointer.bare() == &holder_of(pointer)) return result;
  result.pointer = pinned(with_holder(make_, pointer, holder, lower));
  const Expr* offset = make_.binary(make_.word(make_.unary("&", result.pointer)), "-", make_.word(holder));
  const Expr* own = make_.binary(result.words, "+", make_.binary(offset, "*", make_.number(extent_words)));
  const bool may_have_none = holder->variable() && !words_.at(holder->variable())->type->is_array();
  result.words =
      may_have_none ? make_.expr(own->type, Conditional{result.words, own, spare_words(*pointer.type)}) : own;
  return result;
}

const Expr* StoredExtents::spare_words(const Type& type) {
  if ((type.is(Type::Kind::reference) ? *type.base() : type).is_array()) return make_.number(0);
  return make_.word(make_.literal(make_.words(extent_words), {make_.number(0)}));
}

const Stmt* StoredExtents::load(const Slot& from, const Extent& variables) {
  const auto set = [&](const Extent& value) {
    return make_.block(
        {make_.assign(variables.start, value.start), make_.assign(variables.size, value.size)});
  };
  return make_.when(make_.binary(make_.word_at(from.words, last_word), "==", make_.word(from.pointer)),
                    set({make_.word_at(from.words, start_word), make_.word_at(from.words, size_word)}),
                    set(endless_extent(make_)));
}

const Stmt* StoredExtents::store(const Slot& to, const Extent& extent) {
  return make_.sequence({make_.assign(make_.word_at(to.words, last_word), make_.word(to.pointer)),
                         make_.assign(make_.word_at(to.words, start_word), extent.start),
                         make_.assign(make_.word_at(to.words, size_word), extent.size)});
}

Initializer StoredExtents::initial_words(const Initializer& pointers, const Type& type,
                                         const ExtentOf& extent_of) {
  Initializer words;
  add_words(make_, words, 0, pointers, type, extent_of);
  return words;
}

Initializer StoredExtents::with_hidden_fields(Initializer value, const Type& type,
                                              const ExtentOf& extent_of) {
  std::vector<Initializer> hidden;
  for (Initializer& part : value.parts) {
    const Field* field = type.is_array() ? nullptr : &type.record()->fields[part.position];
    if (field && field->extents) {
      hidden.push_back(initial_words(part, *field->type, extent_of));
      hidden.back().position = static_cast<std::int64_t>(field->extents);
    }
    part = with_hidden_fields(std::move(part), field ? *field->type : *type.base(), extent_of);
  }
  value.parts.insert(value.parts.end(), hidden.begin(), hidden.end());
  return value;
}

}  // namespace toolchain::xc
