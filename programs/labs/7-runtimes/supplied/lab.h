#pragma once

#include <tailcall.h>

enum { SIZE = 8, ROW = (1 << SIZE) - 1 };

// A board on which some rows have a queen. Each word has a bit for each square of the next row.
typedef struct {
  unsigned columns, left, right;  // the squares that are attacked, along a column or either diagonal
  unsigned squares;               // the safe squares that are still to be tried
} Board;

// Supplied: the board with a queen on the first of its squares, and the board with that square ruled out.
Board place(const Board* board);
Board skip(const Board* board);

// A number on the heap.
typedef struct {
  tc_object object;
  int number;
} Box;

// Supplied: a new reference, or TC_ABORT.
tc_value new_box(tc_thread* thread, int number);

// Yours, in runtimes.c.
int queens(const Board* board);
extern tc_function walk;
