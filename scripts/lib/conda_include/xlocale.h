/*
 * xlocale.h
 *	  conda-forge's PostgreSQL 18 includes this header, which glibc 2.26
 * removed.
 */
#include <locale.h>
