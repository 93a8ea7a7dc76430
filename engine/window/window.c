/*
 * window.c
 *	  Builds a window's definition from an engine's spec.
 */
#include "postgres.h"

#include "engine/window/window.h"

void
window_init(WindowKeys *window, const EngineSpec *spec, const Oid *types,
			const RowLayout *layout)
{
	int nkeys = spec->npartition_keys + spec->norder_keys;
	SortKey *keys = palloc0(nkeys * sizeof(SortKey));
	SortKey *first_order_key = keys + spec->npartition_keys;

	for (int i = 0; i < nkeys; i++)
		init_sort_key(&keys[i], &spec->keys[i], types[spec->keys[i].column],
					  layout);
	window->partition = (SortKeyList){keys, first_order_key, false};
	window->order =
		(SortKeyList){first_order_key, keys + nkeys, spec->later_first};
	window->sorted = spec->sorted && spec->npartition_keys > 0;
	window->top = spec->top;
	window->top_by = spec->top_by;
	window->find_peers =
		spec->find_peers ||
		(spec->top != ENGINE_KEEP_ALL && spec->top_by != RANKING_ROW_NUMBER);
}
