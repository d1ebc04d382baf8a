#pragma once

#define NODES 4

// Yours, in channels.xc.
int ring_sum(int id, int value, chanend left, chanend right);
void serve(chanend a, chanend b);
