# 1 "string.h" 3
void *memcpy(void *to, const void *from, unsigned n);
void *memset(void *to, int value, unsigned n);
int clock(void);
# 1 "blocks.xc"
interface I { void put(char a[n], unsigned n, int &?r); };
extern "C" { void from_c(chanend c); }
[[dual_issue]] void serve(server interface I i, char *p) {
  char *movable own = p;
  select { case i.put(char a[n], unsigned n, int &?r): memcpy(own + 1, &a[1], n); memset(own, 0, 2); break; }
}
void both(char *p) {
  interface I i;
  char a[4] = {(void *)0};
  unsafe { par { serve(i, p); i.put(a, 4, (void *)0); a[0] = clock() != null; from_c(null); } }
}
