// <print.h>: each call is one write to the console, so threads do not split each other's numbers, and no
// lock, buffer or heap is needed.
#include <print.h>
#include <syscall.h>

enum { console = 1 };
enum Style { decimal = 0, hexadecimal = 1, negative = 2, newline = 4 };

// Both of these write digits backwards from `end`, and return where they begin.
static char* word_digits(char* end, unsigned value, unsigned base) {
  do {
    *--end = "0123456789ABCDEF"[value % base];
    value /= base;
  } while (value);
  return end;
}

static char* long_digits(char* end, unsigned long long value, unsigned base) {
  for (; value >> 32; value /= base) end = word_digits(end, value % base, base);
  return word_digits(end, value, base);
}

static unsigned base_of(int style) { return style & hexadecimal ? 16 : 10; }

// There is room for a sign before `first`, and for a newline at `end`.
static int print_digits(char* first, char* end, int style) {
  if (style & negative) *--first = '-';
  if (style & newline) *end++ = '\n';
  return _write(console, first, end - first);
}

static int print_word(unsigned magnitude, int style) {
  char text[sizeof "-4294967295"];
  char* const end = text + sizeof text - 1;
  return print_digits(word_digits(end, magnitude, base_of(style)), end, style);
}

static int print_long(unsigned long long magnitude, int style) {
  char text[sizeof "-18446744073709551615"];
  char* const end = text + sizeof text - 1;
  return print_digits(long_digits(end, magnitude, base_of(style)), end, style);
}

static int print_signed_word(int value, int style) {
  return value < 0 ? print_word(-(unsigned)value, style | negative) : print_word(value, style);
}

static int print_signed_long(long long value, int style) {
  return value < 0 ? print_long(-(unsigned long long)value, style | negative) : print_long(value, style);
}

int printint(int value) { return print_signed_word(value, decimal); }
int printintln(int value) { return print_signed_word(value, newline); }
int printuint(unsigned value) { return print_word(value, decimal); }
int printuintln(unsigned value) { return print_word(value, newline); }
int printhex(unsigned value) { return print_word(value, hexadecimal); }
int printhexln(unsigned value) { return print_word(value, hexadecimal | newline); }

int printllong(long long value) { return print_signed_long(value, decimal); }
int printllongln(long long value) { return print_signed_long(value, newline); }
int printullong(unsigned long long value) { return print_long(value, decimal); }
int printullongln(unsigned long long value) { return print_long(value, newline); }
int printllonghex(unsigned long long value) { return print_long(value, hexadecimal); }
int printllonghexln(unsigned long long value) { return print_long(value, hexadecimal | newline); }

int printchar(char value) { return _write(console, &value, 1); }

int printcharln(char value) {
  const char text[] = {value, '\n'};
  return _write(console, text, sizeof text);
}

static unsigned length_of(const char* text) {
  unsigned length = 0;
  while (text[length]) ++length;
  return length;
}

int printstr(const char* text) { return _write(console, text, length_of(text)); }

// The newline must be copied after the text to go in the same write. Only a long text takes two.
int printstrln(const char* text) {
  char line[80];
  unsigned length = length_of(text);
  const unsigned head = length < sizeof line ? 0 : length;
  if (head && _write(console, text, head) < 0) return -1;
  length -= head;
  for (unsigned i = 0; i < length; ++i) line[i] = text[i];
  line[length] = '\n';
  return _write(console, line, length + 1) < 0 ? -1 : (int)(head + length + 1);
}
