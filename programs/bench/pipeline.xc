// A pipeline of eight threads, as an audio path would be written in XC: a source, six filters and a sink,
// joined by channels. Each filter does a few dozen instructions between its input and its output.
#include <stdlib.h>

#ifndef SAMPLES
#define SAMPLES 200000
#endif
#define STAGES 6
#define TAPS 8

static unsigned next_sample(unsigned &seed) {
  seed = seed * 1664525 + 1013904223;
  return seed >> 16;
}

static unsigned filter(unsigned history[TAPS], unsigned sample, int stage) {
  unsigned sum = 0;
  for (int i = TAPS - 1; i > 0; i--) history[i] = history[i - 1];
  history[0] = sample;
  for (int i = 0; i < TAPS; i++) sum += history[i] * (i + stage + 1);
  return sum >> 5;
}

static void source(chanend output) {
  unsigned seed = 1;
  for (int n = 0; n < SAMPLES; n++) output <: next_sample(seed);
}

static void stage(int number, chanend input, chanend output) {
  unsigned history[TAPS] = {0};
  for (int n = 0; n < SAMPLES; n++) {
    input :> unsigned sample;
    output <: filter(history, sample, number);
  }
}

// The sink works the first samples out for itself.
static void sink(chanend input) {
  unsigned history[STAGES][TAPS] = {{0}};
  unsigned seed = 1;
  for (int n = 0; n < SAMPLES; n++) {
    input :> unsigned sample;
    if (n >= 1000) continue;
    unsigned expected = next_sample(seed);
    for (int i = 0; i < STAGES; i++) expected = filter(history[i], expected, i);
    if (sample != expected) exit(1);
  }
}

int main(void) {
  chan c[STAGES + 1];
  par {
    source(c[0]);
    par (int i = 0; i < STAGES; i++) stage(i, c[i], c[i + 1]);
    sink(c[STAGES]);
  }
  return 0;
}
