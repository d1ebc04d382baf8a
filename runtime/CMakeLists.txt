xsim_subfolders()
