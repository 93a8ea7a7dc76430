# Calls on one target are serialized, so they need no unique index, and block
# no reader.  Ordinary writers beside them lose no update.

setup
{
	CREATE TABLE target (id int, version int, note text) PARTITION BY RANGE (id);
	CREATE TABLE part PARTITION OF target DEFAULT;
	INSERT INTO target VALUES (1, 1, 'first'), (2, 1, 'first');
	CREATE TABLE batch_a AS SELECT * FROM (VALUES (1, 3), (3, 3)) AS v (id, version);
	CREATE TABLE batch_b AS SELECT * FROM (VALUES (3, 2), (2, 2), (1, 4)) AS v (id, version);
	CREATE TABLE new_key AS SELECT 3 AS id, 4 AS version;
}

teardown { DROP TABLE target, batch_a, batch_b, new_key; }

session a
setup				{ BEGIN; }
step a_upsert		{ SELECT * FROM rownum.upsert('target', 'batch_a', 'id', 'version', 'skip'); }
step a_note			{ UPDATE target SET note = 'edited' WHERE id = 1; }
step a_advance		{ UPDATE target SET version = 9 WHERE id = 1; }
step a_delete		{ DELETE FROM target WHERE id = 1; }
step a_commit		{ COMMIT; }
step a_rollback		{ ROLLBACK; }

session b
step b_repeatable	{ BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM target; }
step b_serializable	{ BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT count(*) FROM target; }
step b_upsert		{ SELECT * FROM rownum.upsert('target', 'batch_b', 'id', 'version', 'skip'); }
step b_partition	{ SELECT * FROM rownum.upsert('part', 'new_key', 'id', 'version'); }
step b_new_key		{ SELECT * FROM rownum.upsert('target', 'new_key', 'id', 'version'); }
step b_commit		{ COMMIT; }

session reader
step look			{ SELECT * FROM target ORDER BY id; }

# The second call waits, and then sees what the first has left.
permutation a_upsert b_upsert look a_commit look
permutation a_upsert b_upsert a_rollback look
permutation a_upsert b_partition a_commit look

# A snapshot that misses the first call's new key must not add it again.
permutation b_repeatable a_upsert b_new_key a_commit b_commit look
permutation b_repeatable a_upsert a_commit b_new_key b_commit look
permutation b_serializable a_upsert b_new_key a_commit b_commit look

# A row is compared as an ordinary writer leaves it.
permutation a_note b_upsert a_commit look
permutation a_advance b_upsert a_commit look
permutation a_delete b_upsert a_commit look

# A writer of other rows blocks no call.
permutation a_note b_new_key a_upsert a_commit look
