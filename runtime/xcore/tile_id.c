// No register holds a tile's network id, but every channel end's id does.
#include <xcore/chanend.h>
#include <xs1.h>

unsigned get_local_tile_id(void) {
  const chanend_t end = chanend_alloc();
  chanend_free(end);
  return end >> XS1_CHAN_ID_PROCESSOR_SHIFT;
}

// For assembly. A reference to a tile is its network id.
unsigned get_tile_id(unsigned reference) { return reference; }
