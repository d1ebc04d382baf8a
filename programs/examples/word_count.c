// Arguments and files: counts the lines, words and bytes of each file named.
//
//     xcc -O2 word_count.c -o word_count.xe
//     xsim --args word_count.xe word_count.c
//
// A guest reaches only the files under the working directory, unless xsim is given --allow-dir.
#include <ctype.h>
#include <stdio.h>

static void count(FILE* file, const char* name) {
  unsigned lines = 0, words = 0, bytes = 0;
  for (int previous = ' ', letter; (letter = getc(file)) != EOF; previous = letter) {
    lines += letter == '\n';
    words += isspace(previous) && !isspace(letter);
    ++bytes;
  }
  printf("%u %u %u %s\n", lines, words, bytes, name);
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    FILE* const file = fopen(argv[i], "r");
    if (!file) {
      perror(argv[i]);
      return 1;
    }
    count(file, argv[i]);
    fclose(file);
  }
  return 0;
}
