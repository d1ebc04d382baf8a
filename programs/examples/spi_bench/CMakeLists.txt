# A project of its own, built against an installed xsim. docs/systemc.md has the commands.
cmake_minimum_required(VERSION 3.25)
project(spi_bench LANGUAGES CXX)

find_package(xsim REQUIRED)
add_executable(spi_bench bench.cpp)
target_link_libraries(spi_bench PRIVATE xsim::simulator)
