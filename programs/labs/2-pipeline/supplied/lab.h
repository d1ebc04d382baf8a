#pragma once

// Supplied. Job i takes about 40 * i instructions, and threads may do different jobs at once.
unsigned job(unsigned i);

// Yours, in pipeline.c.
unsigned issue_interval(unsigned threads, unsigned depth);
unsigned sum_of_jobs(unsigned count);
