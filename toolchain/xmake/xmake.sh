#!/usr/bin/env bash
# GNU make, set up so that a project's `include $(XMOS_MAKE_PATH)/xcommon/...` finds our makefiles.
#
# XMOS_MAKE_PATH is relative to a folder that make searches, because an `include` cannot have a space in its
# path and the installation's may. The second folder serves projects that include ../../xcommon/... outright.
bin=$(dirname "$(readlink -f "$0")")
PATH=$bin:$PATH exec make --no-print-directory -I "$bin/../lib/xsim" -I "$bin/../lib/xsim/make/xcommon/module_xcommon" \
  XMOS_MAKE_PATH=make "$@"
