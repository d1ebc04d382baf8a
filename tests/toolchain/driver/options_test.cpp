#include "toolchain/driver/options.hpp"

#include <catch2/catch.hpp>

using namespace toolchain::driver;

namespace {
Options parse(const Arguments& arguments) { return parse_options(arguments); }
}  // namespace

TEST_CASE("a value may be joined to its option or follow it") {
  const Options joined = parse({"-Iinclude", "-DN=1", "-oa.xe", "-Llib", "-target=XK-1A"});
  const Options apart = parse({"-I", "include", "-D", "N=1", "-o", "a.xe", "-L", "lib", "-target", "XK-1A"});
  for (const Options& options : {joined, apart}) {
    CHECK(options.preprocessor_flags == Arguments{"-I", "include", "-D", "N=1"});
    CHECK(options.output == "a.xe");
    CHECK(options.library_folders == Arguments{"lib"});
    CHECK(options.target == "XK-1A");
  }
}

TEST_CASE("-x holds until the next, and libraries keep their place among the files") {
  CHECK(parse({"a.S", "-x", "c", "b.txt", "-lm", "-xnone", "c.o"}).inputs ==
        std::vector<Input>{{"a.S", Language::assembly_with_cpp},
                           {"b.txt", Language::c},
                           {"m", Language::library},
                           {"c.o", Language::object}});
}

TEST_CASE("the earliest stage asked for is the last to run") {
  CHECK(parse({"-S", "-c"}).last_stage == Stage::compile);
  CHECK(parse({"-c", "-MM"}).last_stage == Stage::preprocess);
  CHECK(parse({"-c", "-MMD"}).last_stage == Stage::assemble);
}

TEST_CASE("-Wl and -Xmapper are for the mapper, and other -W options for the compiler") {
  const Options options = parse({"-Wall", "-Wl,--map,a.map", "-Xmapper", "-x"});
  CHECK(options.compiler_flags == Arguments{"-Wall"});
  CHECK(options.mapper_flags == Arguments{"--map", "a.map", "-x"});
}

TEST_CASE("options that make no sense are refused") {
  CHECK_THROWS_WITH(parse({"a.c", "-o"}), Catch::Contains("-o needs a value"));
  CHECK_THROWS_WITH(parse({"--frobnicate"}), Catch::Contains("unknown option '--frobnicate'"));
  CHECK_THROWS_WITH(parse({"-c", "a.c", "b.c", "-o", "a.o"}), Catch::Contains("-o names one file"));
  CHECK_THROWS_WITH(parse({"-x", "fortran"}), Catch::Contains("the languages are"));
}
