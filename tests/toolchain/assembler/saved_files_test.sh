#!/usr/bin/env bash
# A source gives the same code however an editor saved it, and wherever it is.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

cat >clean.s <<'END'
.macro twice r  // a comment
  add \r, \r, \
    \r
.endm
.text
1: twice r1
  ldw r0, sp[2]
  out res[r0], r11
  init t[r0]:pc, r11
  bt r0, 1b
  .word 0xabc
END
listing() { xobjdump -D "$1" | tail -n +2; }
xas clean.s
listing clean.o >want
has want 'add (3r)        r1, r1, r1'

same_code() {
  xas "$1" -o variant.o
  listing variant.o | diff want -
}
sed 's/$/\r/' clean.s >crlf.s
same_code crlf.s
printf '\xef\xbb\xbf' | cat - crlf.s >marked.s
same_code marked.s
sed 's/1b/1@/; s/.*/\U&/; s/1@/1b/' clean.s >upper.s
same_code upper.s
sed 's/ /\t/g' clean.s | head -c -1 >tabs.s
same_code tabs.s
sed 's/^  /\xc2\xa0 /' clean.s >pasted.s
same_code pasted.s
tr '\n' '\r' <clean.s >old_mac.s
same_code old_mac.s

mkdir 'my folder'
cp marked.s 'my folder/the part.s'
echo '.include "the part.s"' >'my folder/the whole.s'
same_code 'my folder/the whole.s'
xas 'my folder/the whole.s'
xobjdump -S 'the whole.o' >listed
has listed 'the part.s:7    ldw r0, sp[2]'

# Lines and columns are those that the editor shows.
printf '\xef\xbb\xbfwhat\r\n\r\n  who\r\n' >'bad one.s'
fails xas 'bad one.s'
has err 'bad one.s:1:1: error'
has err 'bad one.s:3:3: error'

iconv -t UTF-16 clean.s >wide.s
fails xas wide.s
has err 'wide.s: this is UTF-16 text; save it as UTF-8'
