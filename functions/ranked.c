/*
 * ranked.c
 *	  Row iterators for numbered() and latest().
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "functions/ranked.h"

static bool
fetch_next_ranked(RowIterator *iterator)
{
	const EngineRow *row = engine_next_row(iterator->engine);
	MemoryContext old;

	if (row == NULL)
		return false;
	if (!iterator->row_memory->isReset)
		MemoryContextReset(iterator->row_memory);
	old = MemoryContextSwitchTo(iterator->row_memory);
	row_iterator_fill(iterator, linitial(iterator->inputs), row);
	MemoryContextSwitchTo(old);
	iterator->number = row->numbers[RANKING_ROW_NUMBER];
	iterator->position = row->position;
	return true;
}

static void
add_keys(EngineSpec *spec, RelationInput *input, List *columns,
		 bool is_partition_key)
{
	ListCell *cell;

	foreach(cell, columns)
	{
		const SortColumn *column = lfirst(cell);

		engine_spec_add_key(
			spec, relation_input_add_column(input, column->attnum, 0), column,
			is_partition_key);
	}
}

/* Loads "input", whose keys must already be in "spec". */
static RowIterator *
create_ranked_iterator(RelationInput *input, EngineSpec *spec,
					   OutputOrder output, const Bitmapset *requested,
					   EState *estate)
{
	RowIterator *iterator =
		row_iterator_create(sizeof(RowIterator), input, requested);

	input->estate = estate;
	row_iterator_add_columns(
		iterator, input, spec->top == ENGINE_KEEP_ALL ? 0 : COLUMN_MAY_DEFER);
	iterator->fetch_next = fetch_next_ranked;
	row_iterator_load(iterator, list_make1(input), spec, output);
	return iterator;
}

RowIterator *
create_numbered_iterator(Relation relation, const char *partition_by,
						 const char *order_by, int64 top, OutputOrder output,
						 const Bitmapset *requested, EState *estate)
{
	EngineSpec spec = {.top = top};
	RelationInput *input = relation_input_create(relation, false);

	if (partition_by != NULL)
		add_keys(&spec, input,
				 parse_column_list("partition_by", partition_by, relation),
				 true);
	if (order_by != NULL)
		add_keys(&spec, input,
				 parse_order_list("order_by", order_by, relation), false);
	return create_ranked_iterator(input, &spec, output, requested, estate);
}

RowIterator *
create_latest_iterator(Relation relation, const char *key,
					   const char *latest_by, OutputOrder output,
					   const Bitmapset *requested, EState *estate)
{
	EngineSpec spec = {.top = 1, .later_first = true};
	RelationInput *input = relation_input_create(relation, false);
	List *attnums = NIL;
	ListCell *cell;

	add_keys(&spec, input, parse_column_list("key", key, relation), true);
	if (latest_by != NULL)
		attnums = list_difference_int(
			parse_name_list("latest_by", latest_by, relation),
			parse_name_list("key", key, relation));
	input->depends_on_file_order = attnums == NIL;
	foreach(cell, attnums)
	{
		SortColumn *order;
		int column = relation_input_add_latest_by(
			input, (AttrNumber) lfirst_int(cell), &order);

		engine_spec_add_key(&spec, column, order, false);
	}
	return create_ranked_iterator(input, &spec, output, requested, estate);
}
