/*
 * settings.h
 *	  The extension's configuration parameters.
 */
#ifndef ROWNUM_BASE_SETTINGS_H
#define ROWNUM_BASE_SETTINGS_H

extern bool rownum_enable_pushdown;
extern int rownum_max_record_size; /* in kB */
extern int rownum_chunk_size;	   /* in bytes */

/* Defines the configuration parameters.  Called from _PG_init(). */
extern void define_settings(void);

/* The session has asked for the plan node; see query/planner/activation.c. */
extern bool rownum_is_activated;

#endif /* ROWNUM_BASE_SETTINGS_H */
