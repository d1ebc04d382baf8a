// Functions for the machine, some interpreted and some compiled. The empty list is the integer 0.
#pragma once

#include "vm.h"

extern vm_function fib;      // (n)
extern vm_function even;     // (n), by tail calls to `odd`
extern tc_function odd;      // (n), by tail calls to `even`
extern vm_function count;    // (n, list): 1 to n, and then the list
extern vm_function add_all;  // (n, list): the sum of n + x for each x, through a closure
extern tc_function fold;     // (f, value, list), which calls f(value, x) for each x
extern vm_function plunge;   // (n, list) goes n calls deep, each of which holds a pair, and aborts
