# What other build systems and test frameworks expect to find beside the tools.
function(xsim_supply kind file path)
  configure_file(${file} ${PROJECT_BINARY_DIR}/${path} COPYONLY)
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(GET path FILENAME name)
  install(${kind} ${file} DESTINATION ${folder} RENAME ${name})
endfunction()

xsim_supply(FILES SetEnv.sh share/xsim/SetEnv)
xsim_supply(FILES toolchain.cmake share/xsim/cmake/toolchain.cmake)
xsim_supply(FILES languages.cmake share/xsim/cmake/languages.cmake)
xsim_supply(PROGRAMS xmosar.sh bin/xmosar)
xsim_supply(PROGRAMS xgprof.sh bin/xgprof)
xsim_supply(PROGRAMS xaddr2line.sh bin/xaddr2line)
xsim_supply(PROGRAMS xpca.sh libexec/xpca)

# Projects look for these under XCC_LIBRARY_PATH. They can be empty, since xcc links all that it supplies anyway.
xsim_supply(FILES empty_archive lib/xsim/by-name/xs2a/libotp.a)
xsim_supply(FILES empty_archive lib/xsim/by-name/xs3a/libotp3.a)
