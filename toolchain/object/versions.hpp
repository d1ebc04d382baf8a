// What an object says of the versions of XC functions; see driver/versions.hpp.
//
//   .calls_version "ring__version_3"      it names that symbol, or one made from it, as ring__version_3__task
//   is .defines_version "ring__version_3"    it defines all of those .globl ring.versions                  it
//   defines `ring`, of which xcc can make versions
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "toolchain/object/object.hpp"

namespace toolchain {

inline constexpr std::string_view xc_source_record = "xc_source";  // see driver/kept_source.hpp

// Leaves out a version whose calls the compiler has dropped.
std::set<std::string> versions_called(const Object& object);

std::set<std::string> versions_defined(const Object& object);

bool offers_versions(const Object& object);

// The largest value that calls pass for each `static const` parameter, by symbols such as f.argument0; see
// xc/desugar/static_arrays.cpp. It is empty if only the mapper can work it out.
using LargestArguments = std::map<std::string, std::optional<std::int64_t>>;

// Takes in the object's calls.
void note_arguments(const Object& object, LargestArguments& largest);

// Those that the object makes room by, if they are known.
std::map<std::string, std::int64_t> arguments_for(const Object& object, const LargestArguments& largest);

// Sends the calls of any version that is not among those defined to the function's general form.
void fall_back_to_general_forms(Object& object, const std::set<std::string>& defined);

}  // namespace toolchain
