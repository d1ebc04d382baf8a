xsim_subfolders()
install(DIRECTORY examples DESTINATION share/xsim)
