// <string.h> for XC's arrays. These are XC functions, so going past the end of an array is an exception.
// In C they are the ordinary ones. The searches return an index, or -1.
#ifndef _SAFESTRING_H_
#define _SAFESTRING_H_

#ifdef __XC__

static inline int safestrlen(const char __s[]) {
  int __n = 0;
  while (__s[__n]) __n++;
  return __n;
}

static inline void safememcpy(unsigned char __to[], const unsigned char __from[], unsigned __count) {
  for (unsigned __i = 0; __i < __count; __i++) __to[__i] = __from[__i];
}

static inline void safememset(unsigned char __to[], int __value, unsigned __count) {
  for (unsigned __i = 0; __i < __count; __i++) __to[__i] = __value;
}

static inline int safememcmp(const unsigned char __a[], const unsigned char __b[], unsigned __count) {
  for (unsigned __i = 0; __i < __count; __i++) {
    if (__a[__i] != __b[__i]) return __a[__i] - __b[__i];
  }
  return 0;
}

static inline int safememchr(const unsigned char __s[], int __c, unsigned __count) {
  for (unsigned __i = 0; __i < __count; __i++) {
    if (__s[__i] == (unsigned char)__c) return __i;
  }
  return -1;
}

static inline void safestrcpy(char __to[], const char __from[]) {
  safememcpy(__to, __from, safestrlen(__from) + 1);
}

static inline void safestrncpy(char __to[], const char __from[], unsigned __count) {
  unsigned __i = 0;
  for (; __i < __count && __from[__i]; __i++) __to[__i] = __from[__i];
  for (; __i < __count; __i++) __to[__i] = 0;
}

static inline void safestrncat(char __to[], const char __from[], unsigned __count) {
  int __end = safestrlen(__to);
  for (unsigned __i = 0; __i < __count && __from[__i]; __i++) __to[__end++] = __from[__i];
  __to[__end] = 0;
}

static inline void safestrcat(char __to[], const char __from[]) { safestrncat(__to, __from, -1); }

static inline int safestrncmp(const char __a[], const char __b[], unsigned __count) {
  for (unsigned __i = 0; __i < __count; __i++) {
    if (__a[__i] != __b[__i] || !__a[__i]) return __a[__i] - __b[__i];
  }
  return 0;
}

static inline int safestrcmp(const char __a[], const char __b[]) { return safestrncmp(__a, __b, -1); }

static inline int safestrchr(const char __s[], int __c) { return safememchr(__s, __c, safestrlen(__s) + 1); }

static inline int safestrrchr(const char __s[], int __c) {
  int __i = safestrlen(__s);
  while (__i >= 0 && __s[__i] != (char)__c) __i--;
  return __i;
}

static inline int safestrstr(const char __s[], const char __part[]) {
  for (int __start = 0;; __start++) {
    int __i = 0;
    while (__part[__i] && __s[__start + __i] == __part[__i]) __i++;
    if (!__part[__i]) return __start;
    if (!__s[__start]) return -1;
  }
}

#else

#include <string.h>

#define safestrlen strlen
#define safememcpy memcpy
#define safememset memset
#define safememcmp memcmp
#define safestrcpy strcpy
#define safestrncpy strncpy
#define safestrcat strcat
#define safestrncat strncat
#define safestrcmp strcmp
#define safestrncmp strncmp

static __inline__ int __safe_index(const void* __start, const void* __found) {
  return __found ? (const char*)__found - (const char*)__start : -1;
}
static __inline__ int safememchr(const void* __s, int __c, unsigned __count) {
  return __safe_index(__s, memchr(__s, __c, __count));
}
static __inline__ int safestrchr(const char* __s, int __c) { return __safe_index(__s, strchr(__s, __c)); }
static __inline__ int safestrrchr(const char* __s, int __c) { return __safe_index(__s, strrchr(__s, __c)); }
static __inline__ int safestrstr(const char* __s, const char* __part) {
  return __safe_index(__s, strstr(__s, __part));
}

#endif

#endif
