// A test bench that wires a tile to a device of its own: a small SPI memory, written as plain SystemC.
#include <array>
#include <iostream>

#include "sim/run/run.hpp"
#include "sim/system/system.hpp"

using namespace sc_core;

// Mode 3, highest bit first. A transfer is a command, an address, and bytes at that address and the next
// ones.
class SpiMemory : public sc_module {
 public:
  sc_in<bool> select_n, clock, data_in;
  sc_out<bool> data_out;

  SC_CTOR(SpiMemory) {
    SC_METHOD(sample);
    sensitive << clock.pos();
    dont_initialize();
    SC_METHOD(drive);
    sensitive << clock.neg();
    dont_initialize();
    SC_METHOD(deselect);
    sensitive << select_n.pos();
  }

 private:
  static constexpr std::uint8_t write = 2, read = 3;

  void sample() {
    if (select_n) return;
    shift_ = shift_ << 1 | data_in;
    if (++bits_ % 8 != 0) return;

    if (bits_ == 8) {
      command_ = shift_;
    } else if (bits_ == 16) {
      address_ = shift_;
      std::cout << sc_time_stamp() << ": " << (command_ == write ? "write" : "read") << " at " << +address_
                << std::endl;
    } else {
      if (command_ == write) bytes_[address_] = shift_;
      ++address_;
    }
  }

  void drive() { data_out = command_ == read && bits_ >= 16 && (bytes_[address_] << bits_ % 8 & 0x80) != 0; }
  void deselect() { bits_ = 0; }

  std::array<std::uint8_t, 256> bytes_{};
  std::uint8_t shift_ = 0, command_ = 0, address_ = 0;
  unsigned bits_ = 0;
};

struct Warnings : sim::RunListener {
  void on_message(const std::string& text) override { std::cerr << text; }
};

int sc_main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: spi_bench FIRMWARE.xe");
  const isa::Xe firmware = isa::read_executable(argv[1]);
  sim::Host host({});
  sim::Run run(firmware, argv[1], sim::board_of(firmware, argv[1]), {},
               [&](const sim::HostRequest& request) { return host.call(request); });
  Warnings warnings;
  run.listen(warnings);

  sim::System& board = run.simulation().system();
  SpiMemory memory("memory");
  memory.select_n(board.pin("XS1_PORT_1A"));
  memory.clock(board.pin("XS1_PORT_1B"));
  memory.data_in(board.pin("XS1_PORT_1C"));
  memory.data_out(board.pin("XS1_PORT_1D"));

  run.advance(isa::never);
  std::cerr << run.stop()->report;
  return run.stop()->status;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
