// The instruction table. A row gives the syntax, the encoding, the unit that does the work and, where there
// is any, the effect on control flow and on sp. In the syntax an operand is a mark and the field that holds
// it:
//
//   %n  a register that is read      #n  an unsigned number      ?n  another thread's register
//   =n  a register that is written   ^n  a bit position          !   follows a special register's name
//   +n  one that is both             @n  an offset               b   in place of n: always r11
//
// Opcodes are written as the manual draws them: the five bits that lead the halfword, then any others.
#include "isa/xcore/table.hpp"

namespace isa {
namespace {

constexpr Architectures xs1 = Architectures::xs1, xs2 = Architectures::xs2, both = Architectures::both;

// A long instruction starts with these five bits and has its opcode in the second halfword.
constexpr Word long_form(Word second) { return 0b11111 << 11 | second << 16; }
constexpr Word no_fields = 0b111111 << 5;

constexpr Encoding r3(Word op, Architectures on = both) { return {Format::r3, op << 11, on}; }
constexpr Encoding r2(Word op, Word bit, Architectures on = both) {
  return {Format::r2, op << 11 | bit << 4, on};
}
constexpr Encoding r1(Word op, Word bit, Architectures on = both) {
  return {Format::r1, op << 11 | no_fields | bit << 4, on};
}
constexpr Encoding r0(Word op, Word low, Architectures on = both) {
  return {Format::r0, op << 11 | no_fields | low, on};
}
constexpr Encoding ru6(Word op, Word bit) { return {Format::ru6, op << 11 | bit << 10}; }
constexpr Encoding u6(Word op, Word next, Architectures on = both) {
  return {Format::u6, op << 11 | next << 6, on};
}
constexpr Encoding u10(Word op, Word bit) { return {Format::u10, op << 11 | bit << 10}; }
constexpr Encoding l6r(Word op) { return {Format::l6r, long_form(op << 11)}; }
constexpr Encoding l5r(Word op, Word bit, Architectures on = both) {
  return {Format::l5r, long_form(op << 11 | bit << 4), on};
}
constexpr Encoding l4r(Word op, Word bit, Architectures on = both) {
  return {Format::l4r, long_form(op << 11 | no_fields | bit << 4), on};
}
constexpr Encoding l3r(Word op, Word low = 0xc, Architectures on = both) {
  return {Format::l3r, long_form(op << 11 | no_fields | low), on};
}
constexpr Encoding l2r(Word op, Word bit, Architectures on = both) {
  return {Format::l2r, long_form(op << 11 | no_fields | 0xc) | bit << 4, on};
}
constexpr Encoding l0r(Word low) { return {Format::l0r, long_form(no_fields | 0xc) | no_fields | low, xs2}; }

constexpr OperandKind kind_of(char mark) {
  switch (mark) {
    case '%':
    case '=':
    case '+': return OperandKind::reg;
    case '?': return OperandKind::foreign_reg;
    case '!': return OperandKind::state;
    case '#': return OperandKind::number;
    case '^': return OperandKind::bit_position;
    case '@': return OperandKind::offset;
    default: return OperandKind::none;
  }
}

constexpr void read_operands(Row& row, std::string_view syntax) {
  while (!syntax.empty()) {
    std::size_t length = 0;
    while (length < syntax.size() && kind_of(syntax[length]) == OperandKind::none) ++length;
    Piece& piece = row.piece_store[row.piece_count++];
    piece.text = syntax.substr(0, length);
    if (length == syntax.size()) return;

    const char mark = syntax[length++];
    piece.kind = kind_of(mark);
    if (piece.kind != OperandKind::state) {
      const char field = syntax[length++];
      piece.field = field == 'b' ? Piece::always_r11 : field - '0';
    }
    if (piece.is_immediate()) row.immediate = piece.kind;
    if (piece.is_register()) piece.slot = row.registers++;
    if (mark == '%' || mark == '+') row.read |= 1 << piece.slot;
    if (mark == '=' || mark == '+') row.written |= 1 << piece.slot;
    syntax.remove_prefix(length);
  }
}

constexpr Fetch fetch_for(Unit unit, Flow flow) {
  if (unit == Unit::load || unit == Unit::store)
    return flow == Flow::next ? Fetch::data : Fetch::branch_with_data;
  return unit == Unit::branch ? Fetch::branch : Fetch::free;
}

struct Encodings {
  Encoding first, second = {};
};

constexpr Row is(Op op, std::string_view syntax, Encodings encodings, Unit unit, Flow flow = Flow::next,
                 StackEffect stack = StackEffect::none) {
  std::size_t length = 0;
  while (length < syntax.size() && syntax[length] != ' ') ++length;
  Row row{.op = op,
          .mnemonic = syntax.substr(0, length),
          .encodings = {encodings.first, encodings.second},
          .unit = unit,
          .fetch = fetch_for(unit, flow),
          .flow = flow,
          .stack = stack};
  if (length < syntax.size()) read_operands(row, syntax.substr(length + 1));
  return row;
}

constexpr Unit alu = Unit::alu, divider = Unit::divider, load = Unit::load, store = Unit::store,
               branch = Unit::branch, resource = Unit::resource, control = Unit::system;

// clang-format off
constexpr std::array<Row, op_count> rows = {
  is(Op::illegal, "illegal",                      {},                                          control, Flow::stop),

  is(Op::add,     "add =0, %1, %2",               {r3(0x02)},                                  alu),
  is(Op::addi,    "add =0, %1, #2",               {r3(0x12)},                                  alu),
  is(Op::sub,     "sub =0, %1, %2",               {r3(0x03)},                                  alu),
  is(Op::subi,    "sub =0, %1, #2",               {r3(0x13)},                                  alu),
  is(Op::neg,     "neg =0, %1",                   {r2(0x12, 0)},                               alu),
  is(Op::eq,      "eq =0, %1, %2",                {r3(0x06)},                                  alu),
  is(Op::eqi,     "eq =0, %1, #2",                {r3(0x16)},                                  alu),
  is(Op::lss,     "lss =0, %1, %2",               {r3(0x18)},                                  alu),
  is(Op::lsu,     "lsu =0, %1, %2",               {r3(0x19)},                                  alu),
  is(Op::and_,    "and =0, %1, %2",               {r3(0x07)},                                  alu),
  is(Op::or_,     "or =0, %1, %2",                {r3(0x08)},                                  alu),
  is(Op::xor_,    "xor =0, %1, %2",               {l3r(0x01)},                                 alu),
  is(Op::not_,    "not =0, %1",                   {r2(0x11, 0)},                               alu),
  is(Op::andnot,  "andnot +0, %1",                {r2(0x05, 0)},                               alu),
  is(Op::shl,     "shl =0, %1, %2",               {r3(0x04)},                                  alu),
  is(Op::shli,    "shl =0, %1, ^2",               {r3(0x14)},                                  alu),
  is(Op::shr,     "shr =0, %1, %2",               {r3(0x05)},                                  alu),
  is(Op::shri,    "shr =0, %1, ^2",               {r3(0x15)},                                  alu),
  is(Op::ashr,    "ashr =0, %1, %2",              {l3r(0x02)},                                 alu),
  is(Op::ashri,   "ashr =0, %1, ^2",              {l3r(0x12)},                                 alu),
  is(Op::sext,    "sext +0, %1",                  {r2(0x06, 0)},                               alu),
  is(Op::sexti,   "sext +0, ^1",                  {r2(0x06, 1)},                               alu),
  is(Op::zext,    "zext +0, %1",                  {r2(0x08, 0)},                               alu),
  is(Op::zexti,   "zext +0, ^1",                  {r2(0x08, 1)},                               alu),
  is(Op::mkmsk,   "mkmsk =0, %1",                 {r2(0x14, 0)},                               alu),
  is(Op::mkmski,  "mkmsk =0, ^1",                 {r2(0x14, 1)},                               alu),
  is(Op::bitrev,  "bitrev =0, %1",                {l2r(0x00, 0, xs1), r2(0x02, 0, xs2)},       alu),
  is(Op::byterev, "byterev =0, %1",               {l2r(0x00, 1, xs1), r2(0x00, 0, xs2)},       alu),
  is(Op::clz,     "clz =0, %1",                   {l2r(0x01, 0, xs1), r2(0x01, 0, xs2)},       alu),
  is(Op::ldc,     "ldc =0, #1",                   {ru6(0x0d, 0)},                              alu),
  is(Op::mul,     "mul =0, %1, %2",               {l3r(0x07)},                                 alu),
  is(Op::divs,    "divs =0, %1, %2",              {l3r(0x08)},                                 divider),
  is(Op::divu,    "divu =0, %1, %2",              {l3r(0x09)},                                 divider),
  is(Op::rems,    "rems =0, %1, %2",              {l3r(0x18)},                                 divider),
  is(Op::remu,    "remu =0, %1, %2",              {l3r(0x19)},                                 divider),
  is(Op::ladd,    "ladd =3, =0, %1, %2, %4",      {l5r(0x00, 1)},                              alu),
  is(Op::lsub,    "lsub =3, =0, %1, %2, %4",      {l5r(0x01, 0)},                              alu),
  is(Op::lmul,    "lmul =0, =3, %1, %2, %4, %5",  {l6r(0x00)},                                 alu),
  is(Op::ldivu,   "ldivu =0, =3, %4, %1, %2",     {l5r(0x00, 0)},                              divider),
  is(Op::maccu,   "maccu +0, +3, %1, %2",         {l4r(0x00, 1)},                              alu),
  is(Op::maccs,   "maccs +0, +3, %1, %2",         {l4r(0x01, 0)},                              alu),
  is(Op::crc32,   "crc32 +0, %1, %2",             {l3r(0x15)},                                 alu),
  is(Op::crc8,    "crc8 +3, =0, %1, %2",          {l4r(0x00, 0)},                              alu),

  is(Op::ldawf,   "ldaw =0, %1[%2]",              {l3r(0x03)},                                 alu),
  is(Op::ldawfi,  "ldaw =0, %1[#2]",              {l3r(0x13)},                                 alu),
  is(Op::ldawb,   "ldaw =0, %1[-%2]",             {l3r(0x04)},                                 alu),
  is(Op::ldawbi,  "ldaw =0, %1[-#2]",             {l3r(0x14)},                                 alu),
  is(Op::lda16f,  "lda16 =0, %1[%2]",             {l3r(0x05)},                                 alu),
  is(Op::lda16b,  "lda16 =0, %1[-%2]",            {l3r(0x06)},                                 alu),
  is(Op::ldawdp,  "ldaw =0, dp[#1]",              {ru6(0x0c, 0)},                              alu),
  is(Op::ldawsp,  "ldaw =0, sp[#1]",              {ru6(0x0c, 1)},                              alu),
  is(Op::ldawcp,  "ldaw =b, cp[#1]",              {u6(0x0f, 0x1d)},                            alu),
  is(Op::ldap,    "ldap =b, @1",                  {u10(0x1b, 0)},                              alu),

  is(Op::ldw,     "ldw =0, %1[%2]",               {r3(0x09)},                                  load),
  is(Op::ldwi,    "ldw =0, %1[#2]",               {r3(0x01)},                                  load),
  is(Op::ldwdp,   "ldw =0, dp[#1]",               {ru6(0x0b, 0)},                              load),
  is(Op::ldwsp,   "ldw =0, sp[#1]",               {ru6(0x0b, 1)},                              load),
  is(Op::ldwcp,   "ldw =0, cp[#1]",               {ru6(0x0d, 1), u10(0x1c, 1)},                load),
  is(Op::ld16s,   "ld16s =0, %1[%2]",             {r3(0x10)},                                  load),
  is(Op::ld8u,    "ld8u =0, %1[%2]",              {r3(0x11)},                                  load),
  is(Op::stw,     "stw %0, %1[%2]",               {l3r(0x00)},                                 store),
  is(Op::stwi,    "stw %0, %1[#2]",               {r3(0x00)},                                  store),
  is(Op::stwdp,   "stw %0, dp[#1]",               {ru6(0x0a, 0)},                              store),
  is(Op::stwsp,   "stw %0, sp[#1]",               {ru6(0x0a, 1)},                              store),
  is(Op::st16,    "st16 %0, %1[%2]",              {l3r(0x10)},                                 store),
  is(Op::st8,     "st8 %0, %1[%2]",               {l3r(0x11)},                                 store),

  is(Op::bu,      "bu @1",                        {u6(0x0e, 0x0c)},      branch, Flow::jump),
  is(Op::bt,      "bt %0, @1",                    {ru6(0x0e, 0)},        branch, Flow::branch),
  is(Op::bf,      "bf %0, @1",                    {ru6(0x0f, 0)},        branch, Flow::branch),
  is(Op::bau,     "bau %0",                       {r1(0x04, 1)},         branch, Flow::indirect_jump),
  is(Op::bru,     "bru %0",                       {r1(0x05, 0)},         branch, Flow::table_jump),
  is(Op::bl,      "bl @1",                        {u10(0x1a, 0)},        branch, Flow::call),
  is(Op::bla,     "bla %0",                       {r1(0x04, 0)},         branch, Flow::indirect_call),
  is(Op::blacp,   "bla cp[#1]",                   {u10(0x1c, 0)},        load,   Flow::indirect_call),
  is(Op::blat,    "blat #1",                      {u6(0x0e, 0x0d)},      load,   Flow::indirect_call),
  is(Op::entsp,   "entsp #1",                     {u6(0x0e, 0x1d)},      store,  Flow::next,  StackEffect::enter),
  is(Op::retsp,   "retsp #1",                     {u6(0x0e, 0x1f)},      load,   Flow::leave, StackEffect::release),
  is(Op::extsp,   "extsp #1",                     {u6(0x0e, 0x1e)},      alu,    Flow::next,  StackEffect::extend),
  is(Op::extdp,   "extdp #1",                     {u6(0x0e, 0x0e)},      alu),
  is(Op::setsp,   "set sp, %0",                   {r1(0x05, 1)},         alu,    Flow::next,  StackEffect::set),
  is(Op::setdp,   "set dp, %0",                   {r1(0x06, 0)},         alu),
  is(Op::setcp,   "set cp, %0",                   {r1(0x06, 1)},         alu),

  is(Op::getr,    "getr =0, #1",                  {r2(0x10, 0)},                               resource),
  is(Op::freer,   "freer res[%0]",                {r1(0x02, 0)},                               resource),
  is(Op::setc,    "setc res[%0], %1",             {l2r(0x05, 1)},                              resource),
  is(Op::setci,   "setc res[%0], #1",             {ru6(0x1d, 0)},                              resource),
  is(Op::setd,    "setd res[%1], %0",             {r2(0x02, 1)},                               resource),
  is(Op::getd,    "getd =0, res[%1]",             {l2r(0x03, 1)},                              resource),
  is(Op::in,      "in =0, res[%1]",               {r2(0x16, 0)},                               resource),
  is(Op::out,     "out res[%1], %0",              {r2(0x15, 0)},                               resource),
  is(Op::int_,    "int =0, res[%1]",              {r2(0x11, 1)},                               resource),
  is(Op::outt,    "outt res[%1], %0",             {r2(0x01, 1)},                               resource),
  is(Op::inct,    "inct =0, res[%1]",             {r2(0x10, 1)},                               resource),
  is(Op::outct,   "outct res[%0], %1",            {r2(0x09, 0)},                               resource),
  is(Op::outcti,  "outct res[%0], #1",            {r2(0x09, 1)},                               resource),
  is(Op::chkct,   "chkct res[%0], %1",            {r2(0x19, 0)},                               resource),
  is(Op::chkcti,  "chkct res[%0], #1",            {r2(0x19, 1)},                               resource),
  is(Op::testct,  "testct =0, res[%1]",           {r2(0x17, 1)},                               resource),
  is(Op::testwct, "testwct =0, res[%1]",          {r2(0x18, 1)},                               resource),
  is(Op::testlcl, "testlcl =0, res[%1]",          {l2r(0x04, 0)},                              resource),
  is(Op::setn,    "setn res[%1], %0",             {l2r(0x06, 0)},                              resource),
  is(Op::getn,    "getn =0, res[%1]",             {l2r(0x06, 1)},                              resource),

  is(Op::inshr,   "inshr +0, res[%1]",            {r2(0x16, 1)},                               resource),
  is(Op::outshr,  "outshr res[%1], +0",           {r2(0x15, 1)},                               resource),
  is(Op::inpw,    "inpw =0, res[%1], ^2",         {l3r(0x12, 0xe)},                            resource),
  is(Op::outpwi,  "outpw res[%1], %0, ^2",        {l3r(0x12, 0xd)},                            resource),
  is(Op::peek,    "peek =0, res[%1]",             {r2(0x17, 0)},                               resource),
  is(Op::endin,   "endin =0, res[%1]",            {r2(0x12, 1)},                               resource),
  is(Op::getts,   "getts =0, res[%1]",            {r2(0x07, 0)},                               resource),
  is(Op::setpt,   "setpt res[%1], %0",            {r2(0x07, 1)},                               resource),
  is(Op::clrpt,   "clrpt res[%0]",                {r1(0x10, 0)},                               resource),
  is(Op::setpsc,  "setpsc res[%1], %0",           {r2(0x18, 0)},                               resource),
  is(Op::settw,   "settw res[%1], %0",            {l2r(0x04, 1)},                              resource),
  is(Op::setclk,  "setclk res[%1], %0",           {l2r(0x01, 1)},                              resource),
  is(Op::setrdy,  "setrdy res[%1], %0",           {l2r(0x05, 0)},                              resource),
  is(Op::syncr,   "syncr res[%0]",                {r1(0x10, 1)},                               resource),

  is(Op::setv,    "setv res[%0], %b",             {r1(0x08, 1)},                               resource),
  is(Op::setev,   "setev res[%0], %b",            {r1(0x07, 1)},                               resource),
  is(Op::eeu,     "eeu res[%0]",                  {r1(0x00, 1)},                               resource),
  is(Op::edu,     "edu res[%0]",                  {r1(0x00, 0)},                               resource),
  is(Op::eet,     "eet %0, res[%1]",              {r2(0x04, 1)},                               resource),
  is(Op::eef,     "eef %0, res[%1]",              {r2(0x05, 1)},                               resource),
  is(Op::clre,    "clre",                         {r0(0x00, 0x0d)},                            resource),
  is(Op::waiteu,  "waiteu",                       {r0(0x00, 0x0c)},                            resource, Flow::wait),
  is(Op::waitet,  "waitet %0",                    {r1(0x01, 0)},                               resource),
  is(Op::waitef,  "waitef %0",                    {r1(0x01, 1)},                               resource),
  is(Op::setsr,   "setsr #1",                     {u6(0x0f, 0x0d)},                            control),
  is(Op::clrsr,   "clrsr #1",                     {u6(0x0f, 0x0c)},                            control),
  is(Op::getsr,   "getsr =b, #1",                 {u6(0x0f, 0x1c)},                            control),

  is(Op::getst,   "getst =0, res[%1]",            {r2(0x00, 1)},                               resource),
  is(Op::tinitpc, "init t[%1]:pc, %0",            {r2(0x00, 0, xs1), l2r(0x00, 1, xs2)},       resource),
  is(Op::tinitsp, "init t[%1]:sp, %0",            {r2(0x02, 0, xs1), l2r(0x00, 0, xs2)},       resource),
  is(Op::tinitdp, "init t[%1]:dp, %0",            {r2(0x01, 0, xs1), l2r(0x01, 0, xs2)},       resource),
  is(Op::tinitcp, "init t[%1]:cp, %0",            {r2(0x03, 0, xs1), l2r(0x07, 0, xs2)},       resource),
  is(Op::tinitlr, "init t[%1]:lr, %0",            {l2r(0x02, 0)},                              resource),
  is(Op::tsetr,   "set t[%2]:?0, %1",             {r3(0x17, xs1), l3r(0x16, 0xc, xs2)},        resource),
  is(Op::tsetmr,  "tsetmr ?0, %1",                {r2(0x03, 1, xs1), l2r(0x07, 1, xs2)},       resource),
  is(Op::tstart,  "start t[%0]",                  {r1(0x03, 0)},                               resource),
  is(Op::msync,   "msync res[%0]",                {r1(0x03, 1)},                               resource),
  is(Op::mjoin,   "mjoin res[%0]",                {r1(0x02, 1)},                               resource),
  is(Op::ssync,   "ssync",                        {r0(0x00, 0x0e)},                            resource),
  is(Op::freet,   "freet",                        {r0(0x00, 0x0f)},                            resource, Flow::stop),
  is(Op::getid,   "get =b, id!",                  {r0(0x02, 0x0e)},                            control),

  is(Op::ecallt,  "ecallt %0",                    {r1(0x09, 1)},                               control),
  is(Op::ecallf,  "ecallf %0",                    {r1(0x09, 0)},                               control),
  is(Op::kcall,   "kcall %0",                     {r1(0x08, 0)},                               control),
  is(Op::kcalli,  "kcall #1",                     {u6(0x0e, 0x0f)},                            control),
  is(Op::kret,    "kret",                         {r0(0x00, 0x1d, xs1), l0r(0x0c)},            branch, Flow::resume),
  is(Op::kentsp,  "kentsp #1",                    {u6(0x0f, 0x0e)},      store,  Flow::next,  StackEffect::swap),
  is(Op::krestsp, "krestsp #1",                   {u6(0x0f, 0x0f)},      load,   Flow::next,  StackEffect::swap),
  is(Op::setkep,  "set kep!, %b",                 {r0(0x00, 0x1f)},                            control),
  is(Op::getkep,  "get =b, kep!",                 {r0(0x02, 0x0f)},                            control),
  is(Op::getksp,  "get =b, ksp!",                 {r0(0x02, 0x1c)},                            control),
  is(Op::geted,   "get =b, ed!",                  {r0(0x01, 0x1e)},                            control),
  is(Op::getet,   "get =b, et!",                  {r0(0x01, 0x1f)},                            control),
  is(Op::ldspc,   "ldw spc!, sp[1]",              {r0(0x01, 0x0c)},                            load),
  is(Op::ldssr,   "ldw ssr!, sp[2]",              {r0(0x01, 0x0e)},                            load),
  is(Op::ldsed,   "ldw sed!, sp[3]",              {r0(0x02, 0x1d)},                            load),
  is(Op::ldet,    "ldw et!, sp[4]",               {r0(0x02, 0x1e)},                            load),
  is(Op::stspc,   "stw spc!, sp[1]",              {r0(0x01, 0x0d)},                            store),
  is(Op::stssr,   "stw ssr!, sp[2]",              {r0(0x01, 0x0f)},                            store),
  is(Op::stsed,   "stw sed!, sp[3]",              {r0(0x01, 0x1c)},                            store),
  is(Op::stet,    "stw et!, sp[4]",               {r0(0x01, 0x1d)},                            store),
  is(Op::getps,   "get =0, ps[%1]",               {l2r(0x02, 1)},                              control),
  is(Op::setps,   "set ps[%1], %0",               {l2r(0x03, 0)},                              control),

  is(Op::dcall,   "dcall",                        {r0(0x00, 0x1c)},                            control),
  is(Op::dret,    "dret",                         {r0(0x00, 0x1e, xs1), l0r(0x0d)},            branch, Flow::resume),
  is(Op::dentsp,  "dentsp",                       {r0(0x02, 0x0c, xs1), l0r(0x0e)}, control, Flow::next, StackEffect::swap),
  is(Op::drestsp, "drestsp",                      {r0(0x02, 0x0d, xs1), l0r(0x0f)}, control, Flow::next, StackEffect::swap),
  is(Op::dgetreg, "dgetreg =0",                   {r1(0x07, 0)},                               control),

  is(Op::nop,       "nop",                          {r0(0x02, 0x1f, xs2)},                     alu),
  is(Op::dualentsp, "dualentsp #1",                 {u6(0x0f, 0x1e, xs2)}, store, Flow::next, StackEffect::enter),
  is(Op::gettime,   "gettime =0",                   {r1(0x11, 0, xs2)},                        control),
  is(Op::elate,     "elate %0",                     {r1(0x11, 1, xs2)},                        control),
  is(Op::ldd,       "ldd =3, =0, %1[%2]",           {l4r(0x04, 0, xs2)},                       load),
  is(Op::lddi,      "ldd =3, =0, %1[#2]",           {l4r(0x04, 1, xs2)},                       load),
  is(Op::lddsp,     "ldd =1, =0, sp[#2]",           {l3r(0x1d, 0xc, xs2)},                     load),
  is(Op::std_,      "std %3, %0, %1[%2]",           {l4r(0x02, 0, xs2)},                       store),
  is(Op::stdi,      "std %3, %0, %1[#2]",           {l4r(0x02, 1, xs2)},                       store),
  is(Op::stdsp,     "std %1, %0, sp[#2]",           {l3r(0x1e, 0xc, xs2)},                     store),
  is(Op::lsats,     "lsats +0, +1, %2",             {l3r(0x1c, 0xc, xs2)},                     alu),
  is(Op::lextract,  "lextract =0, %3, %1, %2, ^4",  {l5r(0x03, 0, xs2)},                       alu),
  is(Op::linsert,   "linsert +0, +3, %1, %2, ^4",   {l5r(0x03, 1, xs2)},                       alu),
  is(Op::zip,       "zip +0, +1, #2",               {l3r(0x13, 0xe, xs2)},                     alu),
  is(Op::unzip,     "unzip +0, +1, #2",             {l3r(0x13, 0xd, xs2)},                     alu),
  is(Op::xor4,      "xor4 =0, %3, %1, %2, %4",      {l5r(0x01, 1, xs2)},                       alu),
  is(Op::crcn,      "crcn +0, %3, %1, %2",          {l4r(0x01, 1, xs2)},                       alu),
  is(Op::crc32_inc, "crc32_inc +0, %1, %2, +3, ^4", {l5r(0x02, 1, xs2)},                       alu),
  is(Op::outpw,     "outpw res[%1], %0, %2",        {l3r(0x15, 0xd, xs2)},                     resource),
};
// clang-format on

constexpr bool rows_are_in_order() {
  for (unsigned i = 0; i < op_count; ++i)
    if (raw(rows[i].op) != i) return false;
  return true;
}
static_assert(rows_are_in_order(), "the table has one row for each Op, in the order of the enum");

}  // namespace

constinit const std::array<Row, op_count> instruction_table = rows;

}  // namespace isa
