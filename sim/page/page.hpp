// --html: a run as one page that needs nothing else. The page is the files in web/ around the record of the
// run as JSON, which web/run.js describes. Every part of that record has a limit, and together they keep the
// page under 10 MB.
#pragma once

#include <string>

#include "sim/page/recording.hpp"

namespace sim::page {

// The run has stopped, and the recording is finished.
std::string page_text(const Run& run, const Recording& recording, const std::string& program);

}  // namespace sim::page
