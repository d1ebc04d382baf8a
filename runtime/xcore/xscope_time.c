#include <xcore/hwtimer.h>

unsigned xscope_gettime(void) { return get_reference_time(); }
