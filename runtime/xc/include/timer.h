// delay_ticks, delay_ticks_longlong, delay_microseconds, delay_milliseconds and delay_seconds, for C and XC.
#ifndef _TIMER_H_
#define _TIMER_H_

#include <xs1.h>

#endif
