#pragma once

// Supplied. Each runs on whichever core calls it.
unsigned checksum(const unsigned* words, int count);
unsigned read_sensor(void);  // wants to be on XS1

// Yours, in offload.c. Each is called on XS1, and must return there.
unsigned timed_checksum(const unsigned* words, int count, unsigned* ticks);
unsigned any_checksum(const unsigned* words, int count);
unsigned sample(const unsigned* words, int count, int depth);
