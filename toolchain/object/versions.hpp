// What an object says of the versions of XC functions; see driver/versions.hpp.
//
//   .calls_version "ring__version_3"      it names that symbol, or one made from it, as ring__version_3__task
//   is .defines_version "ring__version_3"    it defines all of those .globl ring.versions                  it
//   defines `ring`, of which xcc can make versions
#pragma once

#include <set>
#include <string>

#include "toolchain/object/object.hpp"

namespace toolchain {

// Leaves out a version whose calls the compiler has dropped.
std::set<std::string> versions_called(const Object& object);

std::set<std::string> versions_defined(const Object& object);

bool offers_versions(const Object& object);

// Sends the calls of any version that is not among those defined to the function's general form.
void fall_back_to_general_forms(Object& object, const std::set<std::string>& defined);

}  // namespace toolchain
