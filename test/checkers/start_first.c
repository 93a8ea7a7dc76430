/*
 * start_first.c
 *	  Starts a preloaded AddressSanitizer before any other library.
 *
 * It starts at the first malloc().  By default, that occurs within
 * newlocale(), from the constructor of a library of the server's, and leaves a
 * lock held.
 */
#include <stdlib.h>

__attribute__((constructor)) static void
start_sanitizer(void)
{
	void *volatile memory = malloc(1);

	free(memory);
}
