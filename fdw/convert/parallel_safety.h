/*
 * parallel_safety.h
 *	  Determines whether parallel workers may call a type's input function.
 */
#ifndef ROWNUM_CONVERT_PARALLEL_SAFETY_H
#define ROWNUM_CONVERT_PARALLEL_SAFETY_H

/*
 * Returns true if the input function and domain constraints of "type", and of
 * every type that it contains, are parallel safe.
 */
extern bool input_is_parallel_safe(Oid type);

#endif /* ROWNUM_CONVERT_PARALLEL_SAFETY_H */
