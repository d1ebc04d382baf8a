#!/usr/bin/env bash
# A guest reaches the working directory and what the user adds, and nothing else.
source "$(dirname "$0")/../../support/common.sh"

cat >files.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
int main(int argc, char** argv) {
  char line[40];
  FILE* file;
  switch (argv[1][0]) {
    case 'r': return !(file = fopen(argv[2], "r")) || fputs(fgets(line, sizeof line, file), stdout) < 0;
    case 'w': return !(file = fopen(argv[2], "w")) || fputs("written\n", file) < 0 || fclose(file);
    case 'd': return remove(argv[2]) != 0;
    case 'm': return rename(argv[2], argv[3]) != 0;
    case 's': return system(argv[2]) != 0;
    case 't': return printf("%ld\n", (long)time(0)) < 0;
    case 'i': while (fgets(line, sizeof line, stdin)) printf("[%s]", strtok(line, "\n")); return 0;
    default: while (--argc > 1) printf("<%s>", argv[argc]); return 0;
  }
}
EOF
xcc -O2 files.c
mkdir -p work/sub outside work-too
echo inside >work/sub/in.txt
echo private >outside/note.txt
echo private >work-too/note.txt
ln -s ../outside work/door
ln -s ../outside/note.txt work/link
ln -s ../outside/new.txt work/dangling
ln -s sub/in.txt work/shortcut
cd work
guest() { xsim "${options[@]}" --args ../a.xe "$@"; }
options=()

for path in sub/in.txt sub/../sub/in.txt ../work/sub/in.txt "$PWD/sub/in.txt" shortcut; do
  same "$(guest read "$path")" inside
done
guest write 'sub/new file'
guest move 'sub/new file' moved
same "$(<moved)" written
guest delete moved
[[ ! -e moved ]]

for path in ../outside/note.txt "$scratch/outside/note.txt" sub/../../outside/note.txt door/note.txt link ../work-too/note.txt; do
  fails guest read "$path"
  same "$(<out)" ''
  has err --allow-dir
  fails guest write "$path"
done
fails guest write dangling
fails guest delete door/note.txt
fails guest move sub/in.txt ../outside/in.txt
fails guest move ../outside/note.txt taken
fails guest system 'touch ran'
has err refused
[[ ! -e ran ]]
same "$(ls ../outside) $(<../outside/note.txt)" 'note.txt private'
XSIM_ALLOW_DIR=../outside guest read ../outside/note.txt >out
has out private

options=(--allow-dir ../outside --allow-dir sub)
same "$(guest read link)" private
fails guest read ../work-too/note.txt

options=()
fails guest read 'D:\test.pgm'
has err --map-path
options=(--map-path 'D:\test.pgm=../outside/note.txt' --map-path 'C:\data=sub')
same "$(guest read 'D:\test.pgm')" private
same "$(guest read 'C:\data\in.txt')" inside
fails guest read 'C:\data\..\..\work-too\note.txt'

# Arguments, the clock and the console. How input arrives makes no difference to the cycle count.
options=()
same "$(guest arguments --stats '' 'a b')" '<a b><><--stats>'
same "$(guest time)" "$(date -u -d 2020-01-01 +%s)"
options=(--json run.json)
same "$(printf 'one\ntwo\n' | guest input)" '[one][two]'
at_once=$(jq .cycles run.json)
same "$({ printf 'o'; sleep 0.2; printf 'ne\ntwo\n'; } | guest input)" '[one][two]'
same "$(jq .cycles run.json)" "$at_once"

# Calls with addresses outside RAM fail, and the run goes on.
cat >wild.c <<'EOF'
int _DoSyscall(int call, ...);
int main(void) {
  for (int call = 3; call <= 14; ++call) {
    if (call != 7 && _DoSyscall(call, 0x7ffffff0, 0x1fff0, -1) != -1) return call;
  }
  return _DoSyscall(6, 1, 0x1fff0, 17) != -1 || _DoSyscall(5, 0, 0xfffffff0, 0x10020) != -1;
}
EOF
xcc wild.c
xsim a.xe </dev/null
