// A timer that has a hardware timer to itself, as every `timer` does here.
#ifndef _HWTIMER_H_
#define _HWTIMER_H_

#ifdef __XC__
typedef timer hwtimer_t;
#else
#include <xcore/hwtimer.h>
#endif

#endif
