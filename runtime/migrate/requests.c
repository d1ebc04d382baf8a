// The parts of <migrate.h> that any code may call, whether or not it can move.
#include "thread.h"

volatile Word __migrate_wanted[hardware_threads];

int current_isa(void) { return __migrate_this_isa(); }

// Code that can move calls `migrate.movable` instead.
int migrate(int isa) {
  if ((Word)isa > ISA_RV32) return MIGRATE_INVALID;
  return isa == current_isa() ? MIGRATE_OK : MIGRATE_PINNED;
}

void migrate_request(unsigned thread, int isa) {
  if (thread < hardware_threads && (Word)isa <= ISA_RV32) __migrate_wanted[thread] = isa;
}

void migrate_set_mode(int mode) { __migrate_settings.on_demand = mode == MIGRATE_ON_DEMAND; }
