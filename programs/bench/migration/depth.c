// Migrates once, at the bottom of a recursion whose every frame has eight live values.
//
//   depth.xe FRAMES xs1|rv32 eager|on-demand        where the ISA is the one to move to
#include <migrate.h>
#include <stdlib.h>
#include <xsim/stack.h>

#define MARK(name) XSIM_EVENT(name, 0, 0, 0, 0)

static volatile unsigned source;
static int destination;

// One of the eight is a pointer into the oldest frame, which must be fixed up in each.
__attribute__((noinline)) static void descend(int frames, volatile unsigned* total) {
  const unsigned a = source, b = source, c = source, d = source, e = source, f = source, g = source;
  if (frames > 1) {
    descend(frames - 1, total);
  } else {
    MARK("leaving");
    migrate(destination);
    MARK("arrived");
  }
  *total += a, *total += b, *total += c, *total += d, *total += e, *total += f, *total += g;
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const int frames = atoi(argv[1]);
  destination = argv[2][0] == 'r' ? ISA_RV32 : ISA_XS1;
  migrate(!destination);
  migrate_set_mode(argv[3][0] == 'o' ? MIGRATE_ON_DEMAND : MIGRATE_EAGER);
  source = 1;
  volatile unsigned total = 0;
  descend(frames, &total);
  MARK("unwound");
  return total != 7u * frames || current_isa() != destination;
}
