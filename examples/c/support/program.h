/* What every example needs: memory, a clock, random numbers, a progress bar and a way out. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <stddef.h>

/* Prints the message, and ends the program with a failure. */
__attribute__((noreturn, format(printf, 1, 2))) void die(const char* format, ...);

/* Zeroed memory, for free(). These die if there is none. */
void* allocate(size_t count, size_t size);
float* floats(size_t count);

/* Uniform in [-bound, bound], and the same on every run. */
float* random_floats(size_t count, float bound);

double seconds_now(void);

/* Draws a bar if stderr is a terminal, and erases it when `done` reaches `total`. It is cheap
 * enough to call for every sample. */
void show_progress(const char* activity, int done, int total);

#endif
