#!/usr/bin/env bash
# Macros, loops and conditionals.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

pair=('.macro pair a, b=9' '.byte \a, \b' '.endm')
same "$(bytes "${pair[@]}" 'pair 1, 2; pair 3 4; pair 5; pair b=7, a=6; PAIR (1 + 2) * 2, 1')" '01 02 03 04 05 09 06 07 06 01'
same "$(bytes '.macro list first, rest:vararg' '.byte \first; .ifnb \rest; list \rest; .endif' '.endm' 'list 1, 2, 3')" '01 02 03'
same "$(code '.macro load r, place' 'ldw \r, \place' '.endm' 'load r0, sp[2]')" 'ldw r0, sp[0x2]'
same "$(code '.macro op name' '\name\()t r0' '.endm' 'op ecall')" 'ecallt r0'
same "$(bytes 'f.size = 4' '.macro size f' '.byte \f.size' '.endm' 'size f')" '04'

# Each call has labels of its own, by \@ or by number.
same "$(code '.macro spin' 'l\@: bt r0, l\@; 1: bf r0, 1b' '.endm' 'spin; spin')" 'bt r0, -0x1; bf r0, -0x1; bt r0, -0x1; bf r0, -0x1'

same "$(bytes '.macro down n' '.if \n == 0; .exitm; .endif' '.byte \n; down (\n - 1)' '.endm' 'down 3')" '03 02 01'
same "$(bytes '.macro outer v' '.macro inner' '.byte \v' '.endm' '.endm' 'outer 1; inner; .purgem inner; outer 2; inner')" '01 02'

same "$(bytes 'i = 0' '.rept 3' '.byte i; i = i + 2' '.endr' '.rept 0; .byte 9; .endr')" '00 02 04'
same "$(code '.irp r, r1, r2' '.irpc n, 34' 'ldc \r, \n' '.endr' '.endr')" 'ldc r1, 0x3; ldc r1, 0x4; ldc r2, 0x3; ldc r2, 0x4'

same "$(bytes '.if 0; .byte 1; .elseif 2; .byte 2; .elseif 3; .byte 3; .else; .byte 4; .endif')" '02'
same "$(bytes 'a:' '.ifdef a; .byte 1; .endif; .ifndef b; .byte 2; .endif; .ifc x, y; .byte 3; .endif')" '01 02'
same "$(bytes '.if 0' 'what is skipped need not be 0xassembly; .if 1; .byte 1; .endif' '.else; .byte 2; .endif')" '02'
same "$(bytes '.byte 1; .end; nonsense')" '01'

refused "t.s:4:12: error: too many arguments" "${pair[@]}" 'pair 1, 2, 3'
refused "the argument 'a' is missing" '.macro m a:req' '.endm' m
refused 't.s:1:1: error: this has no .endm' '.macro m' clre
refused 't.s:2:1: error: this .if has no .endif' clre '.if 1'
refused '.else has no .if' .else
refused 't.s:1:8: error: stop here' '.if 1; .error "stop here"; .endif'

# A fault inside a macro shows both the line of the body and the call.
refused 't.s:2:12: error: 99 is out of range' '.macro m n' 'eq r0, r0, \n' '.endm' '' '  m 99'
has err 't.s:5:3: note: in the macro called here'
