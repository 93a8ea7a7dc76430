/*
 * small_blocks.c
 *	  Lets AddressSanitizer see the ends of rownum's allocations.
 *
 * palloc() allocates chunks within large blocks, where an overrun is
 * undetected. The linker sends the creation of our memory contexts here.  With
 * the minimum block size, all but tiny chunks come straight from malloc().
 */
#include "postgres.h"

#include "utils/memutils.h"

#define MIN_BLOCK_SIZE 1024

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker dictates these names.
 */
extern typeof(AllocSetContextCreateInternal)
	__real_AllocSetContextCreateInternal,
	__wrap_AllocSetContextCreateInternal;

MemoryContext
__wrap_AllocSetContextCreateInternal(MemoryContext parent, const char *name,
									 Size min_context_size,
									 Size initial_block_size,
									 Size max_block_size)
{
	return __real_AllocSetContextCreateInternal(
		parent, name, 0, MIN_BLOCK_SIZE, MIN_BLOCK_SIZE);
}
/* NOLINTEND(bugprone-reserved-identifier) */
