// The tables that the toolchain puts in every program. A *site* is a call at which a thread may be suspended
// and moved. Whatever there is one of for each core is indexed by ISA_XS1 and ISA_RV32.
#pragma once

#include <stdint.h>

typedef uint32_t Word;

// How to unwind a frame. Offsets are in bytes above its sp.
typedef struct {
  Word bytes;   // up to the caller's sp
  Word locals;  // the block of variables that have an address, which is laid out alike on both cores
  Word return_address;
  Word saved_count;
  struct {
    Word reg, offset;
  } saved[];  // any other preserved register still holds the caller's value
} Shape;

// A place is a register's number, or this plus a number of words above sp.
enum { first_slot = 32 };

typedef struct {
  Word return_address[2];
  const Shape* shape[2];
  Word locals_bytes;
  Word value_count;
  Word pointer_count;  // the first so many values may point into the stack
  Word result_is_pointer;
  uint16_t places[][2];  // of each live word
} Site;

extern const struct {
  Word version;
  Word site_count;
  const Site* const* by_address[2];
} __migrate_map;

// From xcc's options.
extern struct {
  Word stack_bytes;  // of each half, and of the data stack
  Word on_demand;
  Word stress;  // how many more times a migration point is to move the thread unasked
} __migrate_settings;
