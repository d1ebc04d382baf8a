# Prints RV32 assembly for `programs` random programs of `size` instructions each, which run one after another.
# Each loads its registers with awkward values, and ends by storing them after its 256 bytes of data. The code
# may be anywhere: x31 points at the data, and an address that reaches a register is made relative to x30.
function pick(list,    words) { return words[1 + below(split(list, words))] }
function below(n) {
  seed = seed * 48271 % 2147483647
  return seed % n
}
function reg() { return "x" below(30) }
function value() {
  if (below(2)) return pick("0 1 -1 2 -2 31 32 33 2147483647 -2147483648 65535 -32768 128 255")
  return sprintf("0x%04x%04x", below(65536), below(65536))
}
function access(ops, bytes) { print pick(ops), reg() ",", bytes * below(256 / bytes) - 128 "(x31)" }

function instruction(    kind, r) {
  kind = below(20)
  if (kind < 5) print pick("add sub sll slt sltu xor srl sra or and"), reg() ",", reg() ",", reg()
  else if (kind < 8) print pick("mul mulh mulhsu mulhu div divu rem remu"), reg() ",", reg() ",", reg()
  else if (kind < 10) print pick("addi slti sltiu xori ori andi"), reg() ",", reg() ",", below(4096) - 2048
  else if (kind < 11) print pick("slli srli srai"), reg() ",", reg() ",", below(32)
  else if (kind < 12) access("lb lbu sb", 1)
  else if (kind < 13) access("lh lhu sh", 2)
  else if (kind < 14) access("lw sw", 4)
  else if (kind < 16) print "li", reg() ",", value()
  else if (kind < 18) {
    print pick("beq bne blt bge bltu bgeu"), reg() ",", reg() ", 1f"
    print "addi", reg() ",", reg() ",", below(2048) "\n1:"
  } else if (kind < 19) print below(4) ? "lui " reg() ", " below(1048576) : "fence"
  else {
    r = reg()
    kind = below(4)
    if (kind == 0) print "auipc", r ",", below(1048576)
    if (kind == 1) print "jal", r ", 1f\nunimp\n1:"
    if (kind == 2) print "j 2f\n1: j 3f\n2: jal", r ", 1b\n3:"
    if (kind == 3) print "auipc x29, 0\njalr", r ",", 12 + below(2) "(x29)\nunimp\n" (r == "x29" ? "" : "sub x29, x29, x30")
    print "sub", r ",", r ", x30"
  }
}

BEGIN {
  print "auipc x30, 0\naddi x31, a0, 128"
  for (program = 0; program < programs; ++program) {
    for (n = 1; n < 30; ++n) print "li x" n ",", value()
    for (n = 0; n < 64; ++n) print "sw x" 1 + below(29) ",", 4 * n - 128 "(x31)"
    for (n = 0; n < size; ++n) instruction()
    for (n = 0; n < 30; ++n) print "sw x" n ",", 128 + 4 * n "(x31)"
    print "addi x31, x31, 384"
  }
}
