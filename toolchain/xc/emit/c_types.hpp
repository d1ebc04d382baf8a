// XC's types, spelled in C. A resource becomes an unsigned, and a reference or an array parameter a pointer.
#pragma once

#include <map>
#include <string>

#include "toolchain/xc/tree/ast.hpp"

namespace toolchain::xc {

class CTypes {
 public:
  explicit CTypes(const Unit& unit) : unit_(unit) {}

  // Without the `const` of the outermost level: the checker has seen to that, and a pass may assign where
  // the program could not.
  std::string declare(const Type& type, const std::string& name = "");
  std::string declare_qualified(const Type& type, std::string name);
  std::string declare_local(const Variable& variable);

  // Everything that the declarations so far have named.
  std::string definitions();

 private:
  std::string spell(const Type& type, std::string name, bool keeps_const);
  // With the hidden bounds among them, and each followed by a comma.
  std::string parameters(const Signature& signature);
  std::string results(const Record& record);
  std::string type_name(std::string_view stem, const std::string& shape);
  std::string define(const Record& record);

  const Unit& unit_;
  std::map<std::string, std::string> type_names_;  // by what each stands for
  std::string typedefs_;
};

std::string field_name(const Record& record, std::size_t field);

// A list that ends in a comma, as a whole list of parameters or arguments.
std::string closed(const std::string& list, std::string_view if_empty = "");

}  // namespace toolchain::xc
