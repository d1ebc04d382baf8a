// XC's types, spelled in C. A resource becomes an unsigned, and a reference or an array parameter a pointer.
#pragma once

#include <map>
#include <string>

#include "toolchain/xc/ast.hpp"

namespace toolchain::xc {

class CTypes {
 public:
  explicit CTypes(const Unit& unit) : unit_(unit) {}

  // Without the `const` of the outermost level: the checker has seen to that, and lowering may assign where
  // the program could not.
  std::string declare(const Type& type, const std::string& name = "");
  std::string declare_qualified(const Type& type, std::string name);
  std::string declare_parameter(const Type& type, const std::string& name);

  // The parameters with the hidden bounds after them, each followed by a comma. Names come from `variables`.
  std::string parameters(const Signature& signature, const std::vector<Variable*>& variables = {});

  // Everything that the declarations so far have named.
  std::string definitions();

 private:
  std::string spell(const Type& type, std::string name, bool keeps_const);
  std::string results(const Record& record);
  std::string define(const Record& record);

  const Unit& unit_;
  std::map<std::string, std::string> results_;  // the name for each list of fields
  std::string result_definitions_;
};

// Several results come back in r0 to r3 if they fit, as the ABI has it. To clang they are then a vector.
bool in_registers(const Record& results);

std::string field_name(const Record& record, std::size_t field);
std::string bound_name(const Variable& array);

// Start-up code calls `main` as C would, with no hidden bound.
std::string main_parameters(const Function& main);

// A list that ends in a comma, as a whole list of parameters or arguments.
std::string closed(const std::string& list, std::string_view if_empty = "");

}  // namespace toolchain::xc
