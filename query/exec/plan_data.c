/*
 * plan_data.c
 *	  Converts between RownumPlanData and a CustomScan's custom_private.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/value.h"

#include "query/exec/plan_data.h"

/* Indexes in custom_private */
enum
{
	PRIVATE_KEYS,
	PRIVATE_PARTITION_KEY_COUNT,
	PRIVATE_RANKINGS,
	PRIVATE_TOP_BY,
	PRIVATE_BOUND_OFFSETS,
	PRIVATE_IS_DISTINCT,
	PRIVATE_IS_SORTED,
	PRIVATE_DEFINES_ORDER,
	PRIVATE_IS_FUSED,
	PRIVATE_IS_INPUT_PARALLEL_SAFE,
	PRIVATE_EXPLAIN_COLUMNS,
	PRIVATE_ITEM_COUNT
};

static List *
pack_keys(const EngineKey *keys, int key_count)
{
	List *items = NIL;

	for (int i = 0; i < key_count; i++)
		items = lappend(items, list_make4_oid(keys[i].column, keys[i].sortop,
											  keys[i].collation,
											  keys[i].nulls_first));
	return items;
}

static EngineKey *
unpack_keys(List *items)
{
	EngineKey *keys = palloc(list_length(items) * sizeof(EngineKey));
	ListCell *cell;

	foreach(cell, items)
	{
		List *item = lfirst(cell);

		keys[foreach_current_index(cell)] =
			(EngineKey){.column = (int) linitial_oid(item),
						.sortop = lsecond_oid(item),
						.collation = lthird_oid(item),
						.nulls_first = lfourth_oid(item)};
	}
	return keys;
}

List *
pack_rownum_plan_data(const RownumPlanData *data)
{
	void *items[PRIVATE_ITEM_COUNT] = {
		[PRIVATE_KEYS] = pack_keys(data->keys, data->partition_key_count +
												   data->order_key_count),
		[PRIVATE_PARTITION_KEY_COUNT] = makeInteger(data->partition_key_count),
		[PRIVATE_RANKINGS] = data->rankings,
		[PRIVATE_TOP_BY] = makeInteger((int) data->top_by),
		[PRIVATE_BOUND_OFFSETS] = data->bound_offsets,
		[PRIVATE_IS_DISTINCT] = makeBoolean(data->is_distinct),
		[PRIVATE_IS_SORTED] = makeBoolean(data->is_sorted),
		[PRIVATE_DEFINES_ORDER] = makeBoolean(data->defines_order),
		[PRIVATE_IS_FUSED] = makeBoolean(data->is_fused),
		[PRIVATE_IS_INPUT_PARALLEL_SAFE] =
			makeBoolean(data->is_input_parallel_safe),
		[PRIVATE_EXPLAIN_COLUMNS] = data->explain_columns,
	};
	List *list = NIL;

	for (int i = 0; i < PRIVATE_ITEM_COUNT; i++)
		list = lappend(list, items[i]);
	return list;
}

RownumPlanData
unpack_rownum_plan_data(const CustomScan *plan)
{
	List *items = plan->custom_private;
	List *keys = list_nth(items, PRIVATE_KEYS);
	RownumPlanData data = {
		.keys = unpack_keys(keys),
		.partition_key_count =
			intVal(list_nth(items, PRIVATE_PARTITION_KEY_COUNT)),
		.rankings = list_nth(items, PRIVATE_RANKINGS),
		.top_by = (Ranking) intVal(list_nth(items, PRIVATE_TOP_BY)),
		.bound_offsets = list_nth(items, PRIVATE_BOUND_OFFSETS),
		.is_distinct = boolVal(list_nth(items, PRIVATE_IS_DISTINCT)),
		.is_sorted = boolVal(list_nth(items, PRIVATE_IS_SORTED)),
		.defines_order = boolVal(list_nth(items, PRIVATE_DEFINES_ORDER)),
		.is_fused = boolVal(list_nth(items, PRIVATE_IS_FUSED)),
		.is_input_parallel_safe =
			boolVal(list_nth(items, PRIVATE_IS_INPUT_PARALLEL_SAFE)),
		.explain_columns = list_nth(items, PRIVATE_EXPLAIN_COLUMNS),
	};

	Assert(list_length(items) == PRIVATE_ITEM_COUNT);
	data.order_key_count = list_length(keys) - data.partition_key_count;
	return data;
}

int64
convert_bound_to_top(Datum value, bool isnull, Oid type, int offset)
{
	int64 bound;

	Assert(offset == 0 || offset == -1);
	if (isnull)
		return 0;
	bound = type == INT8OID	  ? DatumGetInt64(value)
			: type == INT4OID ? DatumGetInt32(value)
							  : DatumGetInt16(value);
	return bound <= 0 ? 0 : bound + offset;
}
