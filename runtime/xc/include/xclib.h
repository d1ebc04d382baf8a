// Instructions on the bits of a word, for C and XC.
#ifndef _XCLIB_H_
#define _XCLIB_H_

static __inline__ __attribute__((always_inline)) unsigned bitrev(unsigned __word) {
  return __builtin_bitrev(__word);
}
static __inline__ __attribute__((always_inline)) unsigned byterev(unsigned __word) {
  return __builtin_bswap32(__word);
}

// The number of leading zeros, which is 32 for 0.
static __inline__ __attribute__((always_inline)) int clz(unsigned __word) {
  return __word ? __builtin_clz(__word) : 32;
}

#endif
