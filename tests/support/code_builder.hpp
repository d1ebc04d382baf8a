// Machine code for unit tests of the simulator, which may not depend on the assembler.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <vector>

#include "isa/xcore/print.hpp"
#include "isa/xcore/table.hpp"

namespace tests {

class CodeBuilder {
 public:
  enum class Label : std::size_t {};

  explicit CodeBuilder(isa::Address base, isa::Architecture architecture = isa::Architecture::xs1)
      : base_(base), architecture_(architecture) {}

  isa::Address here() const { return base_ + bytes_.size(); }

  void emit(isa::Op op, std::initializer_list<unsigned> registers = {}, isa::Word imm = 0,
            unsigned size = 2) {
    const isa::Encoded encoded = encode(make(op, registers, imm, size));
    bytes_.resize(bytes_.size() + encoded.size);
    put(bytes_.size() - encoded.size, encoded);
  }

  // An instruction with an offset to a label.
  void emit(isa::Op op, std::initializer_list<unsigned> registers, Label target, unsigned size = 4) {
    fixes_.push_back({bytes_.size(), make(op, registers, 0, size), target});
    bytes_.resize(bytes_.size() + size);
  }

  void align(unsigned bytes) {
    while (bytes_.size() % bytes != 0) emit(isa::Op::addi, {0, 0});
  }

  Label new_label() {
    labels_.emplace_back();
    return Label{labels_.size() - 1};
  }
  void bind(Label label) { labels_[isa::raw(label)] = bytes_.size(); }
  Label mark() {
    const Label label = new_label();
    bind(label);
    return label;
  }
  isa::Address address_of(Label label) const { return base_ + labels_[isa::raw(label)]; }

  const isa::Bytes& finish() {
    for (Fix& fix : fixes_) {
      const auto distance = static_cast<int>(labels_[isa::raw(fix.target)] - fix.at - fix.instruction.size);
      fix.instruction.imm = distance / 2;
      const isa::Encoded encoded = encode(fix.instruction);
      if (encoded.size != fix.instruction.size) throw std::logic_error("a short branch does not reach");
      put(fix.at, encoded);
    }
    return bytes_;
  }

 private:
  struct Fix {
    std::size_t at;
    isa::Instruction instruction;
    Label target;
  };

  static isa::Instruction make(isa::Op op, std::initializer_list<unsigned> registers, isa::Word imm,
                               unsigned size) {
    isa::Instruction instruction{.op = op, .size = static_cast<std::uint8_t>(size), .imm = imm};
    std::copy(registers.begin(), registers.end(), instruction.reg.begin());
    return instruction;
  }
  isa::Encoded encode(const isa::Instruction& instruction) const {
    const auto encoded = isa::encode(architecture_, instruction);
    if (!encoded) throw std::logic_error("cannot encode " + isa::to_text(instruction));
    return *encoded;
  }
  void put(std::size_t at, isa::Encoded encoded) {
    for (unsigned i = 0; i < encoded.size; ++i) bytes_[at + i] = encoded.bits >> (8 * i);
  }

  isa::Address base_;
  isa::Architecture architecture_;
  isa::Bytes bytes_;
  std::vector<std::size_t> labels_;
  std::vector<Fix> fixes_;
};

}  // namespace tests
