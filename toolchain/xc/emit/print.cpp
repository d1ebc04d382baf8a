#include "toolchain/xc/emit/print.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "toolchain/xc/emit/c_types.hpp"
#include "toolchain/xc/tree/constant.hpp"

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;
using Storage = Variable::Storage;

// How tightly a form binds. The binary operators lie between these, from 1 to 10.
constexpr int comma_level = -2, assignment_level = -1, conditional_level = 0, prefix_level = 11,
              postfix_level = 12;

int level_of(const Expr& e) {
  if (const auto* binary = e.as<Binary>()) return binary->op == "," ? comma_level : precedence(binary->op);
  if (const auto* unary = e.as<Unary>()) return unary->is_postfix ? postfix_level : prefix_level;
  if (e.as<Assignment>()) return assignment_level;
  if (e.as<Conditional>()) return conditional_level;
  return e.as<Cast>() || e.as<LabelAddress>() ? prefix_level : postfix_level;
}

std::string number(std::int64_t value, const Type& type) {
  const bool is_long = type.bytes() == 8;
  const std::string suffix =
      fmt::format("{}{}", type.is_unsigned() && type.bytes() >= 4 ? "u" : "", is_long ? "ll" : "");
  if (value >= 0 || (type.is_unsigned() && is_long))
    return fmt::format("{}{}", static_cast<std::uint64_t>(value), suffix);
  return fmt::format("(-{}{} - 1)", -(value + 1), suffix);
}

std::string attributes_of(const Attributes& attributes, bool is_kept) {
  return (attributes.symbol.empty() ? "" : " __asm__(" + string_literal(attributes.symbol) + ")") +
         attributes.for_clang + (is_kept ? " __attribute__((used))" : "");
}

// An array of bytes is word-aligned so that it can be reinterpreted as words.
std::string alignment_of(const Variable& variable) {
  const int bytes = std::max(variable.attributes.alignment, variable.type->is_aggregate() ? 4 : 0);
  return bytes > variable.type->alignment() ? fmt::format(" __attribute__((aligned({})))", bytes) : "";
}

// The only attribute that means something on a local variable.
std::string group_of(const Variable& variable) {
  const std::string& all = variable.attributes.for_clang;
  return all.starts_with(" __attribute__((fptrgroup") ? all : "";
}

class Printer {
 public:
  explicit Printer(const Program& program) : program_(program), types_(program.unit) {}

  // Everything is declared before anything is defined, so the order of the program's parts does not matter.
  std::string file() {
    for (const Function* function : program_.functions) prototype(*function);
    for (const Declaration& global : program_.globals) {
      mark(*global.variable->name);
      put(global.variable->storage == Storage::global ? "extern " : "", declarator(*global.variable), ";\n");
    }
    for (const Declaration& global : program_.globals) {
      mark(*global.variable->name);
      if (global.variable->is_defined) print(global);
    }
    for (const Function* function : program_.functions) {
      if (function->body) definition(*function);
    }
    for (const std::string& text : program_.assembly) put("__asm__(", string_literal(text), ");\n");

    // clang names the compilation unit after the first marker. In the preprocessor's output that is the
    // file's.
    const std::deque<SourceFile>& files = program_.unit.tokens.files;
    return fmt::format("# 1 {}\n", string_literal(files[files.size() > 1].name)) + types_.definitions() +
           out_;
  }

 private:
  // An expression, in parentheses if it binds less tightly than `level`.
  struct Operand {
    const Expr* e;
    int level;
  };

  void put(const auto&... pieces) { (add(pieces), ...); }
  void add(std::string_view text) { out_ += text; }
  void add(const Expr* e) {
    std::visit([&](const auto& form) { print(*e, form); }, e->form);
  }
  void add(const Operand& x) { level_of(*x.e) < x.level ? put("(", x.e, ")") : put(x.e); }
  void add(const Expressions& list) {
    for (std::size_t i = 0; i < list.size(); ++i) put(i ? ", " : "", Operand{list[i], assignment_level});
  }
  void add(const Stmt* s) {
    const auto* block = s->as<Block>();
    if (!block || block->is_scope) mark(*s->at);
    std::visit([&](const auto& form) { print(*s, form); }, s->form);
  }

  void mark(const Token& at) {
    const Token* last = std::exchange(marked_, &at);
    if (!last || last->file != at.file || last->line != at.line)
      put(fmt::format("\n# {} {}\n", at.line, string_literal(at.file->name)));
  }

  // Declarations

  std::string heading(const Function& function) {
    const std::string name = function.c_name();
    if (!function.body)
      return (function.is_static && function.is_alias() ? "static " : "") +
             types_.declare(*function.type, name);
    std::string list;
    for (const Variable* parameter : function.parameters) list += types_.declare_local(*parameter) + ", ";
    if (function.type->signature()->is_variadic) list += "...,";
    const char* linkage = function.is_only_inline ? "static inline " : function.is_static ? "static " : "";
    return linkage + types_.declare(*function.type->base(), name + closed(list, "void"));
  }

  void prototype(const Function& function) {
    put(heading(function), attributes_of(function.attributes, function.is_kept && function.is_local()));
    if (function.attributes.is_noreturn) put(" __attribute__((noreturn))");
    if (function.attributes.is_pure) put(" __attribute__((const))");
    put(function.stack_pragma ? " __attribute__((noinline, used));\n" : ";\n");
  }

  void definition(const Function& function) {
    mark(*function.name);
    put(heading(function), " { ", function.body, "}\n");
    // The code generator reads these comments.
    for (const std::string_view mode : {"dual_issue", "single_issue"}) {
      if ((function.origin ? *function.origin : function).attributes.has(mode))
        put("__asm__(", string_literal(fmt::format("# {} {}", mode, function.symbol())), ");\n");
    }
    marked_ = nullptr;
  }

  std::string declarator(const Variable& variable) {
    if (!variable.is_static())
      return types_.declare_local(variable) + alignment_of(variable) + group_of(variable);
    const std::string name(variable.name->text);
    const bool is_read_only = !variable.is_defined || variable.initializer;
    return (variable.storage == Storage::global ? "" : "static ") +
           (is_read_only ? types_.declare_qualified(*variable.type, name)
                         : types_.declare(*variable.type, name)) +
           attributes_of(variable.attributes, variable.is_kept && variable.is_defined) +
           alignment_of(variable);
  }

  void print(const Declaration& form) {
    put(declarator(*form.variable), form.initializer ? " = " : "");
    if (form.initializer) print(*form.initializer, *form.variable->type);
    put("; ");
  }

  void print(const Initializer& initializer, const Type& type) {
    if (initializer.value)
      return put(Operand{type.is_array() ? &initializer.value->bare() : initializer.value, assignment_level});
    put("{");
    for (const Initializer& part : initializer.parts) {
      const auto at = static_cast<std::size_t>(part.position);
      if (type.is_array()) put(fmt::format("[{}] = ", at));
      if (type.is(Kind::record)) put(".", field_name(*type.record(), at), " = ");
      print(part, type.is_array() ? *type.base() : *type.record()->fields[at].type);
      put(", ");
    }
    put("}");
  }

  // Expressions

  void print(const Expr& e, const Number& form) { put(number(form.value, *e.type)); }
  void print(const Expr& e, const Real& form) {
    const std::string_view suffix = e.type->bytes() == 4 ? "f" : "";
    put(std::isinf(form.value) ? fmt::format("__builtin_inf{}()", suffix)
                               : fmt::format("{:a}{}", form.value, suffix));
  }
  void print(const Expr&, const String& form) { put(string_literal(form.bytes)); }
  void print(const Expr&, const Null&) { put("0"); }
  void print(const Expr&, const Name& form) { put(form.variable->name->text); }
  void print(const Expr&, const FunctionName& form) { put(form.function->c_name()); }
  void print(const Expr&, const LabelAddress& form) { put("&&", form.label->text); }
  void print(const Expr&, const Group& form) { put("(", form.inner, ")"); }
  void print(const Expr&, const Unary& form) {
    form.is_postfix ? put(Operand{form.operand, postfix_level}, form.op)
                    : put(form.op, " ", Operand{form.operand, prefix_level});
  }
  void print(const Expr& e, const Binary& form) {
    put(Operand{form.left, level_of(e)}, " ", form.op, " ", Operand{form.right, level_of(e) + 1});
  }
  void print(const Expr&, const Assignment& form) {
    put(Operand{form.target, prefix_level}, " ", form.op, " ", Operand{form.value, assignment_level});
  }
  void print(const Expr&, const Conditional& form) {
    put(Operand{form.condition, conditional_level + 1}, " ? ", form.then, " : ",
        Operand{form.otherwise, conditional_level});
  }
  void print(const Expr& e, const Cast& form) {
    put("(", types_.declare(*e.type), ")", Operand{form.operand, prefix_level});
  }
  void print(const Expr&, const Subscript& form) {
    put(Operand{form.array, postfix_level}, "[", form.index, "]");
  }
  void print(const Expr&, const Member& form) {
    put(Operand{form.object, postfix_level}, ".", field_name(*form.object->type->record(), form.field));
  }
  void print(const Expr&, const Call& form) {
    put(Operand{form.callee, postfix_level}, "(", form.arguments, ")");
  }
  void print(const Expr& e, const Builtin& form) {
    put(e.at->text, "(", form.arguments, e.at->is("__builtin_va_arg") ? ", " + types_.declare(*e.type) : "",
        ")");
  }
  void print(const Expr& e, const CompoundLiteral& form) {
    put("(", types_.declare(*e.type), form.initializer.value ? "){" : ")");
    print(form.initializer, *e.type);
    put(form.initializer.value ? "}" : "");
  }
  void print(const Expr&, const StatementExpression& form) { put("(", form.block, ")"); }

  // Statements

  void print(const Stmt& s, const Block& form) {
    put(form.is_scope ? "{ " : "");
    for (const Stmt* item : form.items) put(item);
    if (form.is_scope && s.at->is("{")) mark(s.at[s.at->span]);
    put(form.is_scope ? "} " : "");
  }
  void print(const Stmt&, const Declaration& form) { print(form); }
  void print(const Stmt&, const Evaluation& form) { put(form.expression, "; "); }
  void print(const Stmt&, const Switch& form) { put("switch (", form.value, ") { ", form.body, "} "); }
  void print(const Stmt& s, const Jump& form) {
    put(s.at->text, " ", form.label ? form.label->text : "", "; ");
  }
  void print(const Stmt&, const Return& form) { put("return ", form.values, "; "); }
  void print(const Stmt& s, const Label& form) {
    put(s.at->text,
        s.at->is("case") ? fmt::format(" (long long){}ull", static_cast<std::uint64_t>(form.value)) : "",
        ":; ");
  }

  void print(const Stmt&, const If& form) {
    for (const If::Arm& arm : form.arms) {
      if (&arm != &form.arms.front()) put("else ");
      if (arm.condition) {
        mark(*arm.condition->at);
        put("if (", arm.condition, ") ");
      }
      put("{ ", arm.body, "} ");
    }
  }

  void print(const Stmt& s, const Loop& form) {
    if (form.is_unrolled && program_.options.optimize) {
      put("\n#pragma clang loop unroll(enable)");
      marked_ = nullptr;
      mark(*s.at);
    }
    if (!form.tests_first) {
      put("do { ", form.body, "} ");
      mark(*form.condition->at);
      return put("while (", form.condition, "); ");
    }
    put("for (; ");
    if (form.condition && integer_value(*form.condition).value_or(0) == 0) put(form.condition);
    put("; ");
    if (form.step)
      form.step->as<Evaluation>() ? put(form.step->as<Evaluation>()->expression)
                                  : put("({ ", form.step, "})");
    put(") { ", form.body, "} ");
  }

  void print(const Stmt&, const Asm& form) {
    const auto list = [&](const auto& items, auto put_one) {
      put(" : ");
      for (const auto& item : items) {
        put(&item == items.data() ? "" : ", ");
        put_one(item);
      }
    };
    const auto operand = [&](const Asm::Operand& x) {
      put(x.name.empty() ? "" : fmt::format("[{}] ", x.name), string_literal(x.constraint), "(", x.value,
          ")");
    };
    put("__asm__ ",
        !form.labels.empty() ? "goto"
        : form.is_volatile   ? "volatile"
                             : "",
        "(", string_literal(form.text));
    list(form.outputs, operand);
    list(form.inputs, operand);
    list(form.clobbers, [&](const std::string& clobber) { put(string_literal(clobber)); });
    if (!form.labels.empty()) list(form.labels, [&](const Token* label) { put(label->text); });
    put("); ");
  }

  // Any other form is XC's own, and a pass has removed it.
  template <typename Node, typename Form>
  void print(const Node& node, const Form&) {
    fault(*node.at, "internal error: no pass has turned this into C");
  }

  const Program& program_;
  CTypes types_;
  std::string out_;
  const Token* marked_ = nullptr;
};

}  // namespace

std::string print_c(const Program& program) { return Printer(program).file(); }

}  // namespace toolchain::xc
