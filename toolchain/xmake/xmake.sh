#!/usr/bin/env bash
# GNU make, set up so that a project's `include $(XMOS_MAKE_PATH)/xcommon/...` finds our makefiles.
#
# The -I serves projects that include ../../xcommon/... outright.
bin=$(dirname "$(readlink -f "$0")")
files=${bin%/*}/lib/xsim/make
PATH=$bin:$PATH exec make --no-print-directory -I "$files/xcommon/module_xcommon" XMOS_MAKE_PATH="${files// /\\ }" "$@"
