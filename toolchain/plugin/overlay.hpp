// What becomes of the function pointers in an object when it is read as another type.
#pragma once

#include <clang/AST/Type.h>

#include <utility>
#include <vector>

namespace toolchain::plugin {

// The type of each function pointer in either, with that of what the other has at the same offset.
std::vector<std::pair<clang::QualType, clang::QualType>> overlaid_types(const clang::ASTContext& context,
                                                                        clang::QualType one,
                                                                        clang::QualType other);

// The type of each function pointer anywhere in it.
std::vector<clang::QualType> pointer_types(const clang::ASTContext& context, clang::QualType type);

// Whether the lvalue is some part of a union, however deep.
bool lies_in_union(const clang::Expr& lvalue);

}  // namespace toolchain::plugin
