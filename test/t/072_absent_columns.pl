# Absent columns never overwrite the target, whatever view they are read through
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use Cwd qw(abs_path);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node);
use Test::More;

my $node      = start_node('absent_columns');
my $directory = abs_path(PostgreSQL::Test::Utils::tempdir);

append_to_file("$directory/full_1.csv",     "id,note\n1,new\n2,\n");
append_to_file("$directory/full_2.csv",     '');
append_to_file("$directory/sparse_1.csv",   "id,note\n1,new\n");
append_to_file("$directory/sparse_2.csv",   "id\n2\n");
append_to_file("$directory/positional.csv", "1\n2\n");

$node->safe_psql(
	'postgres', qq{
	CREATE TABLE target (id int PRIMARY KEY, note text);
	INSERT INTO target VALUES (1, 'old'), (2, 'old');
	CREATE FOREIGN TABLE complete (id int, note text OPTIONS (optional 'true'))
		SERVER rownum OPTIONS (filename '$directory/full_*.csv');
	CREATE FOREIGN TABLE sparse (id int, note text OPTIONS (optional 'true'))
		SERVER rownum OPTIONS (filename '$directory/sparse_*.csv');
	CREATE FOREIGN TABLE positional
		(id int, note text GENERATED ALWAYS AS ('computed') STORED)
		SERVER rownum OPTIONS (filename '$directory/positional.csv', header 'false');
	CREATE VIEW positional_view AS TABLE positional});

# Runs "statements", and returns the target's notes, or the error.
sub get_notes_after
{
	my ($statements) = @_;
	my (undef, $rows, $messages) = $node->psql(
		'postgres', qq{
		BEGIN; SET client_min_messages = error;
		DO \$\$ BEGIN $statements; END \$\$;
		SELECT string_agg(coalesce(note, 'NULL'), ' ' ORDER BY id) FROM target});
	return $messages || $rows;
}

sub upsert_query
{
	my ($query) = @_;
	return get_notes_after(
		"CREATE VIEW v AS $query; PERFORM rownum.upsert('target', 'v', 'id')");
}

for my $call (
	q{upsert('target', 'positional', 'id')},
	q{upsert('target', 'positional_view', 'id')},
	q{ingest('target', 'positional', 'id')})
{
	is(get_notes_after("PERFORM rownum.$call"),
		'old old', "$call skips a generated column that takes no field");
}

my $error =
  qr/absent column "note" of foreign table "sparse".*sparse_2\.csv.*HINT/s;
my %untraced = (
	'aggregate'    => 'SELECT id, max(note) AS note FROM %1$s GROUP BY id',
	'grouping key' => 'SELECT id, note FROM %1$s GROUP BY id, note',
	'UNION'        => q{SELECT 1 AS id, 'new' AS note UNION TABLE %1$s},
	'INTERSECT'    => 'TABLE %1$s INTERSECT TABLE %1$s',
	'EXCEPT'       => 'TABLE %1$s EXCEPT TABLE target',
	'LATERAL' => 'SELECT id, l.n AS note FROM %1$s, LATERAL (SELECT note AS n) l',
	'LATERAL VALUES' =>
	  'SELECT id, l.n AS note FROM %1$s, LATERAL (VALUES (note), (note)) l(n)',
	'function' => 'SELECT id, l.n AS note FROM %1$s, lower(note) l(n)',
	'FULL JOIN' => 'SELECT * FROM %1$s a FULL JOIN %1$s b USING (id, note)',
	'whole-row value' =>
	  q{SELECT id, to_jsonb(t) ->> 'note' AS note FROM %1$s t},
	'whole-row filter' =>
	  q{SELECT * FROM (TABLE %1$s) s WHERE s::text <> ''},
	'window function' =>
	  'SELECT id, first_value(note) OVER (PARTITION BY id) AS note FROM %1$s',
	'scalar subquery' =>
	  'SELECT id, (SELECT note FROM %1$s s WHERE s.id = t.id) FROM target t',
	'recursive CTE' =>
	  'WITH RECURSIVE r AS (TABLE %1$s UNION ALL SELECT * FROM r WHERE id < 0) TABLE r'
);

for my $label (sort keys %untraced)
{
	like(upsert_query(sprintf $untraced{$label}, 'sparse'),
		$error, "$label: an absent column is an error");
	is(upsert_query(sprintf $untraced{$label}, 'complete'),
		'new NULL', "$label: an empty field is NULL");
}

my $grouped = sprintf $untraced{aggregate}, 'sparse';

is(upsert_query("$grouped HAVING id = 1"),
	'new old', 'a view that returns no NULL is accepted');
is(upsert_query("SELECT id, coalesce(note, 'none') AS note FROM ($grouped) g"),
	'new none', 'a view may replace the NULL');
is(upsert_query('SELECT id FROM sparse GROUP BY id, note'),
	'old old', 'a view may omit the column');
is( get_notes_after(
		"CREATE TABLE copied AS $grouped;
		PERFORM rownum.upsert('target', 'copied', 'id')"),
	'new NULL',
	'a copy of the rows has plain NULLs');
like(
	upsert_query(sprintf $untraced{aggregate}, 'positional'),
	qr/absent column "note" of foreign table "positional"/,
	'a generated column is absent under grouping too');

done_testing();
