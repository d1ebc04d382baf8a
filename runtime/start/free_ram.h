// The RAM that the image leaves free, as the mapper laid it out. The addresses are read from memory, because
// in a large RAM they are beyond the reach of an offset from dp, and because the compiler would take it that
// no symbol is null.
#pragma once

extern char _heap_start[], _heap_limit[], _ram_end[];

static char* const volatile heap_start = _heap_start;
static char* const volatile heap_limit = _heap_limit;  // null if thread 0's stack has no bound
static char* const volatile ram_end = _ram_end;
