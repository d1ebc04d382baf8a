// All four tiles of the XC-1A. Buttons A and D move a light round the clock, B changes its colour, and C
// ends.
//
//   xcc -O2 -target=XC-1A clock_face.c -o face.xe
//   xsim --play face.xe
#include <platform.h>
#include <stdlib.h>
#include <xcore/channel.h>
#include <xcore/port.h>
#include <xcore/tile.h>

enum { a = 1, b = 2, c = 4, d = 8, none_pressed = 15 };

// Each tile has three of the twelve LEDs.
static void show(port_t leds, int quadrant, int position) {
  port_out(leds, position / 3 == quadrant ? 16 << position % 3 : 0);
}

static void serve(port_t leds, int quadrant, chanend_t positions) {
  port_enable(leds);
  for (;;) show(leds, quadrant, chan_in_word(positions));
}

TILE_CHANNEL(to_1, 0, at_1, 1);
TILE_CHANNEL(to_2, 0, at_2, 2);
TILE_CHANNEL(to_3, 0, at_3, 3);
static void quadrant_1(void) { serve(PORT_CLOCKLED_1, 1, at_1); }
static void quadrant_2(void) { serve(PORT_CLOCKLED_2, 2, at_2); }
static void quadrant_3(void) { serve(PORT_CLOCKLED_3, 3, at_3); }
ON_TILE(1, quadrant_1);
ON_TILE(2, quadrant_2);
ON_TILE(3, quadrant_3);

static void beep(void) {
  for (int edge = 1; edge <= 20; ++edge) {
    port_out(PORT_SPEAKER, edge);
    delay_microseconds(500);
  }
}

int main(void) {
  const port_t ports[] = {PORT_CLOCKLED_0, PORT_CLOCKLED_SELR, PORT_CLOCKLED_SELG,
                          PORT_BUTTON,     PORT_BUTTONLED,     PORT_SPEAKER};
  for (size_t i = 0; i < sizeof ports / sizeof *ports; ++i) port_enable(ports[i]);

  for (int position = 0, green = 0;;) {
    port_out(green ? PORT_CLOCKLED_SELR : PORT_CLOCKLED_SELG, 0);
    port_out(green ? PORT_CLOCKLED_SELG : PORT_CLOCKLED_SELR, 1);
    show(PORT_CLOCKLED_0, 0, position);
    chan_out_word(to_1, position);
    chan_out_word(to_2, position);
    chan_out_word(to_3, position);

    port_in_when_pinseq(PORT_BUTTON, PORT_UNBUFFERED, none_pressed);
    const unsigned pressed = none_pressed ^ port_in_when_pinsneq(PORT_BUTTON, PORT_UNBUFFERED, none_pressed);
    if (pressed & c) exit(0);
    if (pressed & a) position = (position + 1) % 12;
    if (pressed & d) position = (position + 11) % 12;
    if (pressed & b) green = !green;
    port_out(PORT_BUTTONLED, pressed);
    beep();
    port_out(PORT_BUTTONLED, 0);
  }
}
