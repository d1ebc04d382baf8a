// Lets one header declare a function for both XC and C. To C a resource is its id, a reference is a pointer,
// and an array is a pointer. An XC function's array of unknown length also has a hidden bound, which C passes
// after the other arguments.
#ifndef _XCCOMPAT_H_
#define _XCCOMPAT_H_

// <sys/types.h> has an in_port_t too, for the Internet's kind of port.
#define _IN_PORT_T_DECLARED
#ifndef __XC__
#define in_port_t __xcore_in_port_t
#endif

#ifdef __XC__

#define REFERENCE_PARAM(type, name) type& name
#define NULLABLE_REFERENCE_PARAM(type, name) type& ? name
#define NULLABLE_RESOURCE(type, name) type ? name
#define CLIENT_INTERFACE(tag, name) client interface tag name
#define SERVER_INTERFACE(tag, name) server interface tag name
// Libraries define these two again, which draws a warning unless even the spaces are the same.
// clang-format off
#define NULLABLE_CLIENT_INTERFACE(tag, name) client interface tag ?name
#define NULLABLE_SERVER_INTERFACE(tag, name) server interface tag ?name
// clang-format on
#define CLIENT_INTERFACE_ARRAY(tag, name, size) client interface tag name[size]
#define SERVER_INTERFACE_ARRAY(tag, name, size) server interface tag name[size]
#define ARRAY_OF(type, name) type name[]
#define ARRAY_OF_SIZE(type, name, size) type name[size]
#define NULLABLE_ARRAY_OF(type, name) type(&? name)[]
#define NULLABLE_ARRAY_OF_SIZE(type, name, size) type(&? name)[size]

typedef streaming chanend streaming_chanend_t;
typedef clock xcore_clock_t;
typedef in port in_port_t;
typedef out port out_port_t;
#define _XCCOMPAT_PORTS(n)                               \
  typedef in buffered port : n in_buffered_port_##n##_t; \
  typedef out buffered port : n out_buffered_port_##n##_t;

#else

#define REFERENCE_PARAM(type, name) type* name
#define NULLABLE_REFERENCE_PARAM(type, name) type* name
#define NULLABLE_RESOURCE(type, name) type name
#define CLIENT_INTERFACE(tag, name) unsigned name
#define SERVER_INTERFACE(tag, name) unsigned name
#define NULLABLE_CLIENT_INTERFACE(tag, name) unsigned name
#define NULLABLE_SERVER_INTERFACE(tag, name) unsigned name
#define CLIENT_INTERFACE_ARRAY(tag, name, size) unsigned* name
#define SERVER_INTERFACE_ARRAY(tag, name, size) unsigned* name
#define ARRAY_OF(type, name) type* name
#define ARRAY_OF_SIZE(type, name, size) type* name
#define NULLABLE_ARRAY_OF(type, name) type* name
#define NULLABLE_ARRAY_OF_SIZE(type, name, size) type* name

typedef unsigned chanend, port, timer, streaming_chanend_t, in_port_t, out_port_t, xcore_clock_t;
#define _XCCOMPAT_PORTS(n) typedef unsigned in_buffered_port_##n##_t, out_buffered_port_##n##_t;

// <time.h> has a function of this name, so it must come first in a file that includes both.
#ifndef _TIME_H_
typedef unsigned clock;
#endif

#endif

_XCCOMPAT_PORTS(1)
_XCCOMPAT_PORTS(4)
_XCCOMPAT_PORTS(8)
_XCCOMPAT_PORTS(16)
_XCCOMPAT_PORTS(32)

#endif
