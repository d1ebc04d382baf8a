// Two threads, one of which was promised less stack than its recursion needs. On the chip it would overwrite
// its neighbour's frames in silence. xsim stops it at the instruction that would.
#include <xcore/parallel.h>

DECLARE_JOB(reader, (const char*));
DECLARE_JOB(counter, (int));

static const char* skip_list(const char* text) {
  for (text++; *text != ')';) text = *text == '(' ? skip_list(text) : text + 1;
  return text + 1;
}

#pragma stackfunction 12
void reader(const char* text) { skip_list(text); }

void counter(int rounds) {
  for (volatile int i = 0; i < rounds; i++) continue;
}

int main(void) { PAR_JOBS(PJOB(counter, (1000)), PJOB(reader, ("(a (b (c (d (e (f))))))"))); }
