// Buffered ports with ready signals, which are ports of one bit. A master drives ready-out while it moves
// data, a slave moves data only while ready-in is high, and in a handshake both must be high. All the ports
// and the clock block must be enabled, and the block stopped.
#pragma once

#include <xcore/clock.h>
#include <xcore/port.h>
#include <xs1_ports.h>

#define port_protocol_in_strobed_master configure_in_port_strobed_master
#define port_protocol_out_strobed_master configure_out_port_strobed_master
#define port_protocol_in_strobed_slave configure_in_port_strobed_slave
#define port_protocol_out_strobed_slave configure_out_port_strobed_slave
#define port_protocol_in_handshake configure_in_port_handshake
#define port_protocol_out_handshake configure_out_port_handshake
