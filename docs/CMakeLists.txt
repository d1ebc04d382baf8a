# Each man page is its tool's --help, so the two cannot disagree, and ends by naming the tool's page here.
find_program(HELP2MAN help2man REQUIRED)

function(man_page tool manual summary)
  set(page ${PROJECT_BINARY_DIR}/share/man/man1/${tool}.1)
  file(CONFIGURE OUTPUT ${tool}.h2m CONTENT [[
[see also]
.BR xsim (1),
.BR xcc (1),
.BR xas (1),
.BR xmap (1),
.BR xobjdump (1),
.BR xmake (1),
.BR xmark (1)
.PP
The manual for this tool is
.I share/doc/xsim/docs/@manual@
under the installation's prefix.
]] @ONLY)
  add_custom_command(
    OUTPUT ${page}
    COMMAND ${HELP2MAN} --no-info --name=${summary} --version-string=${PROJECT_VERSION} --include=${tool}.h2m
            "--help-option=--help | sed 1s/^usage/Usage/" --output=${page} ${PROJECT_BINARY_DIR}/bin/${tool}
    DEPENDS ${PROJECT_BINARY_DIR}/bin/${tool}
    VERBATIM)
  add_custom_target(man_${tool} ALL DEPENDS ${page})
  if(TARGET ${tool})
    add_dependencies(man_${tool} ${tool})
  endif()
  install(FILES ${page} DESTINATION share/man/man1)
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/man/man1)
man_page(xsim xsim.md "simulate an XMOS processor, cycle by cycle")
man_page(xcc xcc.md "compile C, XC and assembly for an XMOS processor")
man_page(xas assembly.md "assemble XCore instructions")
man_page(xmap mapper.md "link XCore objects and size their stacks")
man_page(xobjdump assembly.md "show what is in an XE executable or an object")
man_page(xmake xmake.md "run GNU make on a project written for XMOS's tools")
man_page(xmigrate migration.md "generate code for threads that move between instruction sets")
man_page(xmosar xcc.md "make an archive of objects")
man_page(xgprof testing.md "show a profile that xsim --gprof wrote")
man_page(xaddr2line testing.md "find the source line of an address")
man_page(xmark marking.md "hand out, check and mark labs")

# The link `programs` makes the paths in the README and the manual good in an installed tree too.
file(CREATE_LINK ../../xsim ${CMAKE_CURRENT_BINARY_DIR}/programs SYMBOLIC)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE ${CMAKE_CURRENT_BINARY_DIR}/programs DESTINATION share/doc/xsim)
install(DIRECTORY ./ DESTINATION share/doc/xsim/docs PATTERN CMakeLists.txt EXCLUDE)
