// Says how function pointers flow through one C file, in the directives that toolchain/mapper/pointers.hpp
// describes. The mapper joins the files' accounts to find what each indirect call may reach.
#pragma once

#include <string>

namespace clang {
class ASTContext;
class Decl;
class FunctionDecl;
}  // namespace clang

namespace toolchain::plugin {

std::string describe_pointer_flow(clang::ASTContext& context, bool optimising);

void add_to_group(clang::Decl& declaration, const std::string& group);

// A directive's argument.
std::string quoted(const std::string& text);
std::string subject(const clang::FunctionDecl& function);

}  // namespace toolchain::plugin
