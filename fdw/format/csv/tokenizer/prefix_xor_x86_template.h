/*
 * prefix_xor_x86_template.h
 *	  prefix_xor() for the kernels that have PCLMULQDQ.
 */

/* A carry-less product with all ones */
static inline KERNEL_TARGET uint64_t
prefix_xor(uint64_t bits)
{
	return _mm_cvtsi128_si64(_mm_clmulepi64_si128(
		_mm_cvtsi64_si128((int64_t) bits), _mm_set1_epi8(-1), 0));
}
