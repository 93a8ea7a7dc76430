/*
 * relation_input.h
 *	  A relation whose rows are loaded into an engine.
 *
 * A caller creates a RelationInput, adds the columns that it needs, loads it
 * with load_relation_inputs(), and reads the columns from the engine's rows.
 */
#ifndef ROWNUM_PIPELINE_RELATION_INPUT_H
#define ROWNUM_PIPELINE_RELATION_INPUT_H

#include "nodes/execnodes.h"
#include "nodes/plannodes.h"

#include "base/arguments.h"
#include "engine/partition/engine.h"
#include "fdw/reader/reader.h"
#include "query/pipeline/cast.h"
#include "query/pipeline/virtual_columns.h"

/* Set in the positions of an unranked input, to keep them unique */
#define POSITION_UNRANKED (UINT64CONST(1) << 63)

/* Values for InputColumn.flags */
#define COLUMN_MAY_DEFER 0x01 /* needed only in the rows that are kept */
#define COLUMN_NOT_NULL 0x02  /* a NULL is an error */

/*
 * A row with a NULL in this column is also appended as an unranked row,
 * which the engine never drops.
 */
#define COLUMN_KEEP_NULL_ROWS 0x04

/* See relation_input_add_file_index() */
#define COLUMN_FILE_INDEX 0x08

/* See relation_input_add_absence_flag() */
#define COLUMN_ABSENCE_FLAG 0x10

typedef struct InputColumn
{
	AttrNumber attnum;
	int flags;
	Oid type; /* the engine column's type, reached by an exact cast */
	int32 typmod;

	/* Set when the input is opened and loaded */
	int field;		   /* index in the batches of the reader or query */
	int engine_column; /* index in the engine's rows */
	bool deferred;	   /* the engine holds its unconverted text */
	Cast *cast;		   /* NULL if none is needed */
} InputColumn;

typedef struct RelationInput
{
	Relation relation;
	bool unranked;
	EState *estate; /* for get_statement_file_list(); NULL in a worker */
	const FileList *files;		 /* if set, only these files are read */
	const TableOptions *options; /* NULL unless is_plain_file_table() */
	bool depends_on_file_order;	 /* an ambiguous file order is an error */

	/* If set, loading fills an element for each of "files". */
	FileReadResult *file_results;

	InputColumn *columns;
	int ncolumns;
	Bitmapset *privileged_attnums; /* columns that need the SELECT privilege */

	/* Exactly one of these is set once the input is open. */
	Reader *reader;
	PlannedStmt *plan;

	const FileList *listing;  /* the reader's files, in the leader */
	VirtualColumns *virtuals; /* NULL unless the reader has any */
} RelationInput;

/* An error context that names a row and a column */
typedef struct RowErrorContext
{
	const RelationInput *input;
	uint64 position;
	AttrNumber attnum; /* or InvalidAttrNumber */
	ErrorContextCallback callback;
} RowErrorContext;

/* Pushes "context" on error_context_stack. */
extern void push_row_error_context(RowErrorContext *context);

/* Pops "context", which must be the top of error_context_stack. */
extern void pop_row_error_context(const RowErrorContext *context);

/* Returns true for a rownum foreign table that has no inheritance children. */
extern bool is_plain_file_table(Relation relation);

/*
 * Returns an input with no columns, which takes ownership of the open
 * "relation".  If "unranked" is set, its rows are appended as unranked.
 */
extern RelationInput *relation_input_create(Relation relation, bool unranked);

/* Ends the reader, if any, and closes the relation but keeps its lock. */
extern void relation_input_close(RelationInput *input);

/*
 * Adds the column "attnum" with "flags", unless it is present, and returns its
 * index in input->columns.
 */
extern int relation_input_add_column(RelationInput *input, AttrNumber attnum,
									 int flags);

/* Like relation_input_add_column(), with a cast to the type of "target". */
extern int relation_input_add_cast_column(RelationInput *input,
										  AttrNumber attnum, int flags,
										  Form_pg_attribute target);

/*
 * Adds an integer column with the index of each row's file in file order, and
 * returns its index.  "attnum" is a file metadata column; a plain file table
 * needs none.
 */
extern int relation_input_add_file_index(RelationInput *input,
										 AttrNumber attnum);

/* Returns the sort order for a file index column. */
extern SortColumn *make_file_index_order(bool descending);

/*
 * Adds a boolean column that is true where "attnum" is NULL because it is
 * missing from the row's file, and returns its index.  The input must be a
 * query, and "attnum" in the result of find_optional_columns().
 */
extern int relation_input_add_absence_flag(RelationInput *input,
										   AttrNumber attnum);

/*
 * Adds the sort column for "attnum", a column of latest_by, and returns its
 * index.  Sets *order to its order, latest first.  A file metadata column
 * sorts in file order.
 */
extern int relation_input_add_latest_by(RelationInput *input,
										AttrNumber attnum, SortColumn **order);

/* Requires the SELECT privilege on "attnum", whether or not it is read. */
extern void relation_input_require_privilege(RelationInput *input,
											 AttrNumber attnum);

/* Raises an error unless the current user has all required privileges. */
extern void relation_input_check_privileges(const RelationInput *input);

/*
 * Creates the casts, and the reader or the plan.  Call it after adding all
 * columns.  It checks no privileges.
 */
extern void relation_input_begin(RelationInput *input);

/*
 * In the leader: checks privileges, calls relation_input_begin() and lists the
 * files.  Does nothing if the input is already open.
 */
extern void relation_input_open(RelationInput *input);

/* Returns the estimated size of the rows of an open input, in bytes. */
extern double relation_input_estimate_bytes(const RelationInput *input);

/* Returns the attribute "attnum" of the input's relation. */
extern Form_pg_attribute
relation_input_get_attribute(const RelationInput *input, AttrNumber attnum);

/* Returns the location of a row, such as: file "/data/a.csv", line 3 */
extern char *relation_input_describe_row(const RelationInput *input,
										 uint64 position);

/* Returns true if the caller has named more than one file to read. */
static inline bool
relation_input_has_several_files(const RelationInput *input)
{
	return input->files != NULL && input->files->nfiles > 1;
}

/* Returns input->columns[column] of "row", converting it if it is deferred. */
static inline Datum
relation_input_get_value(const RelationInput *input, int column,
						 const EngineRow *row, bool *isnull)
{
	const InputColumn *from = &input->columns[column];

	*isnull = row->nulls[from->engine_column];
	if (!from->deferred)
		return row->values[from->engine_column];
	return reader_convert_deferred(input->reader, from->field,
								   row->values[from->engine_column], *isnull,
								   row->position & ~POSITION_UNRANKED);
}

#endif /* ROWNUM_PIPELINE_RELATION_INPUT_H */
