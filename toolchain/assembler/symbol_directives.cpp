// Symbols, and the statements about them that are passed on to the mapper.
#include <bit>

#include "isa/text.hpp"
#include "toolchain/assembler/directives.hpp"

namespace toolchain::assembler {
namespace {

using Binding = Symbol::Binding;

// .globl name [, name]... [, "type string"]
template <typename Action>
void for_each_name(Context& c, Action action) {
  do {
    action(c.builder.symbol(c.statement.take_name()));
  } while (c.statement.accept(",") && c.statement.peek().kind != Token::Kind::string);
  if (c.statement.peek().kind == Token::Kind::string) c.statement.take();
}

template <Binding New>
void bind(Context& c) {
  for_each_name(c, [](Symbol& symbol) {
    if (symbol.binding != Binding::weak) symbol.binding = New;
  });
}

void declare(Context& c) {
  for_each_name(c, [](Symbol&) {});
}

// .type name, @function
void type(Context& c) {
  Statement& s = c.statement;
  Symbol& symbol = c.builder.symbol(s.take_name());
  s.accept(",");
  if (!s.accept("@")) s.accept("%");
  const Token& token = s.peek();
  const std::string kind = isa::lower_case(s.take_name());
  if (kind == "function" || kind == "stt_func")
    symbol.type = Symbol::Type::function;
  else if (kind == "object" || kind == "stt_object" || kind == "tls_object")
    symbol.type = Symbol::Type::object;
  else if (kind != "notype")
    reject(token, "a symbol's type is @function, @object or @notype");
}

std::string name_and_comma(Context& c) {
  std::string name = c.statement.take_name();
  c.statement.expect(",");
  return name;
}

void size(Context& c) {
  const std::string name = name_and_comma(c);
  Expression bytes = c.expression();
  c.builder.symbol(name).size = std::move(bytes);
}

void set(Context& c) {
  const std::string name = name_and_comma(c);
  c.builder.assign(name, c.expression());
}

// .comm name, size [, alignment]
template <Binding New>
void common(Context& c) {
  const std::string name = name_and_comma(c);
  const std::int64_t bytes = c.constant(0, max_section_size);
  const auto alignment = static_cast<isa::Word>(c.statement.accept(",") ? c.constant(1, 1 << 20) : 4);
  if (!std::has_single_bit(alignment)) reject(c.statement.first(), "the alignment is not a power of two");
  Symbol& symbol = c.builder.define(name, Symbol::Definition::common);
  symbol.binding = New;
  symbol.type = Symbol::Type::object;
  symbol.size = Expression::number(bytes);
  symbol.alignment = alignment;
}

// .max_reduce name, set, start
template <Operator OfSet, Operator Combine>
void reduce(Context& c) {
  const std::string name = name_and_comma(c);
  const SymbolId set = c.builder.symbol_id(name_and_comma(c));
  c.builder.assign(name, Expression::binary(Combine, Expression::symbol(set, OfSet), c.expression()));
}

// A name by itself stays a name, because the mapper may want the symbol and not its value.
Record::Argument record_argument(Context& c) {
  Statement& s = c.statement;
  if (s.peek().kind == Token::Kind::string) return s.take_string();
  const bool alone = s.peek().kind == Token::Kind::name && (s.peek(1).is(",") || s.peek(1).at_end());
  if (alone && s.peek().text != ".") return Expression::symbol(c.builder.symbol_id(s.take_name()));
  return c.expression();
}

void record(Context& c) {
  Record record{.directive = isa::lower_case(c.statement.first().text.substr(1)),
                .origin = c.builder.origin()};
  while (!c.statement.at_end()) {
    if (!record.arguments.empty()) c.statement.expect(",");
    record.arguments.push_back(record_argument(c));
  }
  c.builder.object().records.push_back(std::move(record));
}

// .syntax default | architectural
void syntax(Context& c) {
  const bool is_usual = c.statement.peek().is_word("default");
  if (!is_usual && !c.statement.peek().is_word("architectural"))
    c.statement.expected("'default' or 'architectural'");
  c.statement.take();
  c.syntax = is_usual ? Syntax::usual : Syntax::architectural;
}

constexpr Directive directives[] = {
    {".globl", bind<Binding::global>},
    {".global", bind<Binding::global>},
    {".weak", bind<Binding::weak>},
    {".locl", bind<Binding::local>},
    {".local", bind<Binding::local>},
    {".extern", declare},
    {".type", type},
    {".size", size},
    {".set", set},
    {".linkset", set},
    {".equ", set},
    {".comm", common<Binding::global>},
    {".lcomm", common<Binding::local>},
    {".max_reduce", reduce<Operator::set_maximum, Operator::maximum>},
    {".sum_reduce", reduce<Operator::set_sum, Operator::add>},

    {".add_to_set", record},
    {".assert", record},
    {".call", record},
    {".par", record},
    {".globread", record},
    {".globwrite", record},
    {".globpassesref", record},
    {".globdynalias", record},
    {".producer", record},
    {".needs_entry", record},
    {".stackfunction", record},
    {".stackcalls", record},
    {".fptrgroup", record},
    {".fptrcall", record},
    {".fptrtype", record},
    {".fptrtaken", record},
    {".fptrflow", record},
    {".frame", record},
    {".frame_local", record},
    {".frame_array", record},
    {".frame_overrun", record},
    {".volatile_lines", record},
    {".global_array", record},
    {".on_tile", record},
    {".tile_channel", record},
    {".calls_version", record},
    {".defines_version", record},

    // A program is one static image, so visibility means nothing.
    {".hidden", ignore},
    {".protected", ignore},
    {".internal", ignore},
    {".addrsig", ignore},
    {".addrsig_sym", ignore},
    {".ident", ignore},
    {".typestring", ignore},
    {".inline_definition", ignore},
    {".globalresource", ignore},
    {".overlay_reference", ignore},
    {".overlay_subgraph_conflict", ignore},
    {".syntax", syntax},
    {".sameresource", ignore},
    {".core", ignore},
    {".corerev", ignore},
    {".scheduling", ignore},
};

}  // namespace

std::span<const Directive> symbol_directives() { return directives; }

}  // namespace toolchain::assembler
