/*
 * soft_converter.c
 *	  Converts a column of text, recording invalid values instead of throwing.
 *
 * Types with recoverable input need no subtransaction, so parallel workers can
 * convert them.  The input function of any other type may throw while it holds
 * resources, so each run of valid values gets a subtransaction.
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/resowner.h"

#include "base/compat.h"
#include "fdw/convert/domains.h"
#include "fdw/convert/parallel_safety.h"
#include "fdw/convert/soft_converter.h"

struct SoftConverter
{
	Converter *converter; /* for the base type */
	bool needs_subtransaction;
	DomainChecker *domain; /* nullptr if the type is not a domain */
};

/* The rows of a column that the fast path declined */
typedef struct PendingRows
{
	Converter *converter;
	Batch *batch;
	int column;
	uint16 rows[BATCH_MAX_ROWS];
	int count;
	int next; /* index in "rows" of the next row, or of the one that failed */
} PendingRows;

bool
has_recoverable_input(Oid type)
{
	check_stack_depth();
	switch (type)
	{
		case BOOLOID:
		case BYTEAOID:
		case CHAROID:
		case NAMEOID:
		case INT2OID:
		case INT4OID:
		case INT8OID:
		case OIDOID:
		case FLOAT4OID:
		case FLOAT8OID:
		case NUMERICOID:
		case MONEYOID:
		case TEXTOID:
		case VARCHAROID:
		case BPCHAROID:
		case DATEOID:
		case TIMEOID:
		case TIMETZOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
		case INTERVALOID:
		case UUIDOID:
		case JSONOID:
		case JSONBOID:
		case INETOID:
		case CIDROID:
		case MACADDROID:
		case BITOID:
		case VARBITOID:
		case POINTOID:
			return true;
		default:
			if (type_is_array(type))
				return has_recoverable_input(get_element_type(type));
			return type_is_enum(type) ||
				   (type < FirstGenbkiObjectId && type_is_range(type));
	}
}

bool
soft_conversion_is_parallel_safe(TupleDesc table)
{
	for (int i = 0; i < table->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(table, i);

		if (!column->attisdropped &&
			(!has_recoverable_input(getBaseType(column->atttypid)) ||
			 !input_is_parallel_safe(column->atttypid)))
			return false;
	}
	return true;
}

SoftConverter *
soft_converter_create(Form_pg_attribute attribute, const TableOptions *options)
{
	SoftConverter *soft_converter = palloc0(sizeof(SoftConverter));
	FormData_pg_attribute base = {};

	memcpy(&base, attribute, ATTRIBUTE_FIXED_PART_SIZE);
	base.atttypid = getBaseTypeAndTypmod(attribute->atttypid, &base.atttypmod);
	soft_converter->converter = converter_create(&base, options);
	soft_converter->needs_subtransaction =
		!has_recoverable_input(base.atttypid);
	if (base.atttypid != attribute->atttypid)
		soft_converter->domain = domain_checker_create(attribute->atttypid);
	return soft_converter;
}

bool
is_invalid_value_error(int sqlstate)
{
	return ERRCODE_TO_CATEGORY(sqlstate) == ERRCODE_DATA_EXCEPTION ||
		   ERRCODE_TO_CATEGORY(sqlstate) ==
			   ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION ||
		   sqlstate == ERRCODE_PROGRAM_LIMIT_EXCEEDED || /* from array_in() */
		   sqlstate == ERRCODE_FEATURE_NOT_SUPPORTED ||	 /* from jsonb_in() */
		   sqlstate == ERRCODE_SYNTAX_ERROR;
}

/*
 * Returns true if "sqlstate" reports the state of the server or the session.
 * An arbitrary input function may reject a value with any other SQLSTATE, even
 * with the default one of elog().
 */
static bool
is_environment_error(int sqlstate)
{
	switch (ERRCODE_TO_CATEGORY(sqlstate))
	{
		case ERRCODE_CONNECTION_EXCEPTION:
		case ERRCODE_INVALID_TRANSACTION_STATE:
		case ERRCODE_TRANSACTION_ROLLBACK:
		case ERRCODE_INSUFFICIENT_RESOURCES:
		case ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE:
		case ERRCODE_OPERATOR_INTERVENTION:
		case ERRCODE_SYSTEM_ERROR:
		case ERRCODE_CONFIG_FILE_ERROR:
			return true;
		default:
			return sqlstate == ERRCODE_INSUFFICIENT_PRIVILEGE ||
				   sqlstate == ERRCODE_STATEMENT_TOO_COMPLEX ||
				   sqlstate == ERRCODE_DATA_CORRUPTED ||
				   sqlstate == ERRCODE_INDEX_CORRUPTED;
	}
}

/* Converts the pending rows.  Returns false at the first soft error. */
static pg_noinline bool
convert_pending_rows(PendingRows *pending, Node *escontext)
{
	ColumnVector *vector = &pending->batch->columns[pending->column];

	for (; pending->next < pending->count; pending->next++)
	{
		int row = pending->rows[pending->next];
		Datum value;

		if (vector->nulls[row])
			continue;
		if (!convert_base_value(pending->converter,
								DatumGetPointer(vector->values[row]),
								vector->lengths[row], escontext, &value))
			return false;
		batch_store_value(pending->batch, pending->column, row, value, false);
	}
	return true;
}

/*
 * Converts the pending rows, and returns the first error that is thrown, or
 * nullptr.  The caller must clean up after an error.
 */
static ErrorData *
catch_conversion_error(PendingRows *pending)
{
	ErrorData *volatile error = nullptr;

	PG_TRY();
	{
		convert_pending_rows(pending, nullptr);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(pending->batch->memory);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	return error;
}

/*
 * Converts pending rows of a type with recoverable input, and returns the
 * first error, or nullptr.
 *
 * PostgreSQL 15 has no soft errors, and parallel mode forbids subtransactions,
 * so there the error is caught without one.  That relies on these input
 * functions holding only memory when they throw, which
 * test/t/017_nested_values.pl checks for each type.
 */
static ErrorData *
convert_without_subtransaction(PendingRows *pending)
{
#ifdef HAVE_SOFT_ERRORS
	ErrorSaveContext escontext = {.type = T_ErrorSaveContext,
								  .details_wanted = true};

	if (convert_pending_rows(pending, (Node *) &escontext))
		return nullptr;
	return escontext.error_data;
#else
	return catch_conversion_error(pending);
#endif
}

/* Converts pending rows of any type, and returns the first error, or nullptr.
 */
static ErrorData *
convert_in_subtransaction(PendingRows *pending)
{
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *error;

	/* This scan is serial, but another part of the query may be parallel. */
	if (IsInParallelMode())
	{
		error = catch_conversion_error(pending);
		if (error == nullptr)
			return nullptr;
		if (!is_environment_error(error->sqlerrcode))
			error->hint = pstrdup(
				"To skip invalid values of this type, set \"max_parallel_workers_per_gather\" to 0.");
		ReThrowError(error);
	}

	BeginInternalSubTransaction(nullptr);
	MemoryContextSwitchTo(pending->batch->memory);
	error = catch_conversion_error(pending);
	if (error == nullptr)
		ReleaseCurrentSubTransaction();
	else
		RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(pending->batch->memory);
	CurrentResourceOwner = owner;
	return error;
}

/* Sets an invalid value to NULL, and keeps the row's first error message. */
static void
reject_value(ColumnVector *vector, int row, const char *message,
			 const char **errors)
{
	vector->nulls[row] = true;
	if (errors[row] == nullptr)
		errors[row] = message;
}

static void
recode_column(Batch *batch, ColumnVector *vector, const char **errors)
{
	for (int row = 0; row < batch->nrows; row++)
	{
		const char *message = try_recode_text(batch, vector, row);

		if (message != nullptr)
			reject_value(vector, row, message, errors);
	}
}

static void
convert_to_base_type(SoftConverter *soft_converter, Batch *batch, int column,
					 const char **errors)
{
	ColumnVector *vector = &batch->columns[column];
	PendingRows pending = {soft_converter->converter, batch, column};

	pending.count = convert_vector_fast(soft_converter->converter, batch,
										vector, batch->nrows, pending.rows);
	while (pending.next < pending.count)
	{
		ErrorData *error = soft_converter->needs_subtransaction
							   ? convert_in_subtransaction(&pending)
							   : convert_without_subtransaction(&pending);

		if (error == nullptr)
			break;
		if (soft_converter->needs_subtransaction
				? is_environment_error(error->sqlerrcode)
				: !is_invalid_value_error(error->sqlerrcode))
			ReThrowError(error);
		Assert(pending.next < pending.count);
		reject_value(vector, pending.rows[pending.next++], error->message,
					 errors);
		CHECK_FOR_INTERRUPTS();
	}
}

void
soft_convert_column(SoftConverter *soft_converter, Batch *batch, int column,
					const char **errors)
{
	MemoryContext caller = MemoryContextSwitchTo(batch->memory);
	ColumnVector *vector = &batch->columns[column];

	if (texts_need_recoding())
		recode_column(batch, vector, errors);
	convert_to_base_type(soft_converter, batch, column, errors);

	for (int i = 0; soft_converter->domain != nullptr && i < batch->nrows; i++)
	{
		bool isnull = vector->nulls[i];

		if (errors[i] == nullptr)
			errors[i] = find_domain_violation(
				soft_converter->domain,
				isnull ? 0 : batch_get_datum(batch, column, i), isnull);
	}
	MemoryContextSwitchTo(caller);
}
