// What lets one program's pointers and resources be used from either core.
//
// A function pointer is always the address of plain XS1 code. If the function has other code too, the words
// before that address say where.
#include <xs1_constants.h>

#include "thread.h"

typedef struct {
  Word plain_rv32, movable_rv32, movable_xs1;
  Word check;  // the pointer plus the number below, which no instructions are likely to spell
} Entries;

enum { entries_check = 0x5a3c96e1, ram_base = 0x10000 };

static const Entries* entries_of(Word function) {
  const Entries* const entries = (Entries*)function - 1;
  const int can_be_read = function % 4 == 0 && function >= ram_base + sizeof(Entries);
  return can_be_read && entries->check == function + entries_check ? entries : 0;
}

// RV32 code that calls whichever XS1 function was last put in `__migrate_remote`.
void call_remote(void) __asm__("__call_remote.rv32");
Word __migrate_remote;

static Word remote(Word function) {
  __migrate_remote = function;
  return (Word)call_remote;
}

// What plain RV32 code is to call for this pointer.
Word __rv32_entry(Word function) {
  const Entries* const entries = entries_of(function);
  return entries ? entries->plain_rv32 : remote(function);
}

// What a site is to call.
Word __migrate_entry(Word function) {
  const Entries* const entries = entries_of(function);
  if (__migrate_this_isa() == ISA_XS1) return entries ? entries->movable_xs1 : function;
  return entries ? entries->movable_rv32 : remote(function);
}

// `in` and `out` on RV32. The core takes and releases a lock by itself; for other resources XS1 must do it.
Word __xs1_in(Word id);
void __xs1_out(Word id, Word value);

static volatile Word* lock_of(Word id) {
  return (id & 0xff) == XS1_RES_TYPE_LOCK ? (Word*)0xffffff00 + (id >> 8 & 0xff) : 0;
}

Word __resource_in(Word id) {
  if (!lock_of(id)) return __xs1_in(id);
  (void)*lock_of(id);
  return id;
}

void __resource_out(Word id, Word value) {
  if (lock_of(id)) {
    *lock_of(id) = value;
  } else {
    __xs1_out(id, value);
  }
}
