// A recursive-descent parser for XC. Each function is named after its grammar rule, and its definition is
// headed by the rule. These are the rules that one file needs from another.
//
// The standard headers come through here like any other code, so it knows all of the GNU C that they use.
#pragma once

#include "toolchain/xc/syntax/parser.hpp"

namespace toolchain::xc::grammar {

// assembly.cpp
const Stmt* asm_statement(Parser& p);
std::string assembly_text(Parser& p);

// attributes.cpp
bool starts_attribute(const Parser& p, std::size_t ahead = 0);
void attributes(Parser& p, Attributes& attributes);

// concurrency.cpp
bool starts_width(const Parser& p, std::size_t ahead);
bool starts_transfer(const Parser& p);
const Stmt* transfer(Parser& p, const Token& start, const Expr* resource);
int transaction_on(Parser& p, const Expr& channel);
const Stmt* transaction_statement(Parser& p, bool is_case);
const Expr* placement(Parser& p, const Expr** core = nullptr);
const Stmt* par_statement(Parser& p, bool is_combined);
const Stmt* select_statement(Parser& p, const Token& at, bool is_ordered);

// declarations.cpp
void declaration(Parser& p, std::vector<const Stmt*>& out);
void release_standard_name(Parser& p, const Token& name, const Type& type);
Variable& new_variable(Parser& p, const Token& name, const Type* type, Variable::Storage storage);
void merge(Attributes& into, const Attributes& from);
[[noreturn]] void conflict(std::string_view what, const Token& name, const Token& before);

// file.cpp
void translation_unit(Parser& p);

// functions.cpp
Function& declare_function(Parser& p, const Specifiers& specifiers, const Declarator& declarator);
void function_definition(Parser& p, Function& function, const Declarator& declarator,
                         const FixedArguments& fixed = {});

// interfaces.cpp
bool starts_interface_type(const Parser& p, std::size_t ahead);
const Type* interface_type(Parser& p);
void extension(Parser& p);
const Expr* interface_call(Parser& p, const Expr* end);
const Expr* each_end(Parser& p, const Expr* array, Select::Case& option);
bool starts_interface_case(const Parser& p);
void interface_case(Parser& p, Select::Case& option);

// declarators.cpp
Declarator declarator(Parser& p, const Type* type);
const Type* type_name(Parser& p);
const Type* function_suffix(Parser& p, const Type* result);
Initializer initializer(Parser& p, const Type*& type);

// expressions.cpp
const Expr* expression(Parser& p);
const Expr* assignment(Parser& p);
const Expr* conditional(Parser& p);
const Expr* cast(Parser& p);
const Expr* postfix(Parser& p, const Expr* operand);
Expressions arguments(Parser& p);
const Expr* primary(Parser& p);
std::string strings(Parser& p);

// open_branches.cpp
std::vector<const Stmt*> open_branches(Parser& p);  // just after `par`
const Stmt* branch_body(Parser& p);

// specifiers.cpp
bool calls_clock(const Parser& p, std::size_t ahead = 0);
[[noreturn]] void unknown_type(const Parser& p);
bool starts_type(const Parser& p, std::size_t ahead = 0);
bool starts_declaration(const Parser& p);
Specifiers specifiers(Parser& p);

// statements.cpp
const Stmt* block(Parser& p);
void block_item(Parser& p, std::vector<const Stmt*>& out);
const Stmt* substatement(Parser& p);
const Stmt* simple_statement(Parser& p);
const Stmt* scoped(Parser& p, const Token& at, std::vector<const Stmt*> items, std::size_t live);

}  // namespace toolchain::xc::grammar
