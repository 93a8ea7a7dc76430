#!/usr/bin/perl
# Which of the listed files a scan reads, and that a statement sees one list
use strict;
use warnings;

use Cwd        qw(abs_path);
use File::Path qw(make_path);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

use FindBin;
use lib "$FindBin::RealBin/../perl";
use ReaderTest qw(start_node force_workers);

my $node = start_node('pruning');
my $root = abs_path(PostgreSQL::Test::Utils::tempdir);

sub make_file
{
	my ($directory, $rows) = @_;
	make_path("$root/$directory");
	append_to_file("$root/$directory/part.csv", $rows);
	return;
}

sub run_query
{
	my ($sql) = @_;
	my (undef, $rows, $errors) = $node->psql('postgres', $sql);
	return join(' ', split /\n/, $rows) . $errors;
}

# Reading the file of day 9 is an error, so success shows that it was pruned.
make_file('t/day=1/Home%20Town=a%2Fb',                    "id\n1\n2\n");
make_file('t/day=2/Home%20Town=100%',                     "id\n3\n");
make_file('t/day=03/Home%20Town=__HIVE_DEFAULT_PARTITION__', "id\n4\n");
make_file('t/day=9/Home%20Town=z',                        qq{id\n"open\n});
make_file('mixed/day=1', "id,day\n1,7\n");
make_file('mixed/flat',  "id,day\n2,1\n3,2\n");
make_file('odd/day=1',   "id\n1\n");
make_file('odd/day=x',   "id\n2\n");
make_file('odd/day=9',   "other\n3\n");
make_file('drop/a',      "id\n1\n");

$node->safe_psql(
	'postgres', qq{
	CREATE FOREIGN TABLE t (id int, day int, home_town text, _file text)
		SERVER rownum OPTIONS (filename '$root/t');
	CREATE FOREIGN TABLE mixed (id int, day int)
		SERVER rownum OPTIONS (filename '$root/mixed');
	CREATE FOREIGN TABLE odd (id int, day int)
		SERVER rownum OPTIONS (filename '$root/odd');
	CREATE FOREIGN TABLE drops (id int)
		SERVER rownum OPTIONS (filename '$root/drop');});

my %ids_where = (
	'day = 1'                        => '1 2',
	'day = 1 AND id > 1'             => '2',
	'day IN (2, 3)'                  => '3 4',
	'day = 5'                        => '',
	q{home_town = 'a/b' OR day = 3}  => '1 2 4',
	q{home_town = '100%'}            => '3',
	'home_town IS NULL'              => '4',
	q{_file LIKE '%/day=2/%'}        => '3',
	'day = (SELECT 2)'               => '3',
	'day < length(current_database())' => '1 2 3 4');

for my $workers (0, 2)
{
	my $set = force_workers($workers);

	for my $where (sort keys %ids_where)
	{
		my $ids = $ids_where{$where};
		is( run_query(
				"$set SELECT id FROM t WHERE $where ORDER BY id;
				SELECT DISTINCT ON (id) id FROM t WHERE $where ORDER BY id, day"),
			$ids ? "$ids $ids" : '',
			"$where, $workers workers");
	}
	is( run_query(
			"$set SET plan_cache_mode = force_generic_plan;
			PREPARE q(int) AS SELECT sum(id) FROM t WHERE day = \$1;
			EXECUTE q(2); EXECUTE q(1); EXECUTE q(3)"),
		'3 3 4',
		"parameters, $workers workers");
	is( run_query(
			"$set SELECT (SELECT count(*) FROM t WHERE day = d),
				(SELECT max(n) FROM (SELECT row_number() OVER (ORDER BY id) n
					FROM t WHERE day = d) s)
			FROM unnest('{2,1,5,3}'::int[]) d"),
		'1|1 2|2 0| 1|1',
		"each rescan prunes again, $workers workers");
}

like(run_query("SELECT id FROM t WHERE $_"), qr/day=9/, "$_ prunes nothing")
  for 'day = 1 OR id = 3', 'day + random() < 2';
is(run_query('SELECT id FROM mixed WHERE day = 1'),
	'1 2', 'a file without the directory is read');
like(
	run_query('SELECT id FROM odd WHERE day = 1'),
	qr/invalid input syntax for type integer.*day=x/s,
	'an invalid directory name is an error');
like(
	run_query(
		q{BEGIN; ALTER FOREIGN TABLE odd OPTIONS (on_error 'ignore');
		SELECT id FROM odd WHERE day = 1}),
	qr/\A1\D.*1 row was skipped/s,
	'or its rows are skipped, while other directories are pruned');

is( run_query(
		q{BEGIN; CREATE ROLE visitor; CREATE TABLE parent (id int, day int);
		ALTER FOREIGN TABLE mixed INHERIT parent;
		ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
		CREATE POLICY p ON parent USING (id = 3);
		GRANT SELECT ON parent TO visitor; SET ROLE visitor;
		SELECT id FROM parent WHERE 2 / (day - 1) = 2}),
	'3',
	'a filter does not see the directories of rows that a policy hides');

# Adds a file, then returns 0.
$node->safe_psql(
	'postgres', qq{
	CREATE SEQUENCE files;
	CREATE FUNCTION add_file() RETURNS int LANGUAGE plpgsql AS \$\$ BEGIN
		EXECUTE format('COPY (SELECT 1 AS id) TO %L (HEADER)',
			'$root/drop/' || nextval('files') || '.csv');
		RETURN 0;
	END \$\$});
is( run_query(
		q{SELECT (SELECT count(*) FROM drops), add_file(),
			(SELECT count(*) FROM drops),
			(SELECT count(*) FROM rownum.numbered(NULL::drops, NULL, 'id'));
		SELECT count(*) FROM drops}),
	'1|0|1|1 2',
	'scans and functions share a list, until the next statement');
is( run_query(
		q{BEGIN; DECLARE c CURSOR FOR TABLE drops; FETCH c; SELECT add_file();
		SELECT count(*) FROM drops; FETCH ALL c}),
	'1 0 3 1',
	'a cursor has its own list');

# Workers start after a file is added, and each runs the whole inner scan.
my $late = "$root/drop/late.csv";
$node->safe_psql(
	'postgres', qq{
	CREATE TABLE heap AS SELECT generate_series(1, 1000) AS id;
	ANALYZE heap;
	SELECT lo_from_bytea(42, E'id\\n1\\n');
	CREATE FUNCTION add_late_file() RETURNS int PARALLEL RESTRICTED
		LANGUAGE plpgsql AS \$\$ BEGIN RETURN lo_export(42, '$late'); END \$\$});
my $settings = force_workers(2)
  . 'SET parallel_leader_participation = off; SET enable_parallel_hash = off;';
my $join = q{SELECT (SELECT count(*) FROM drops), add_late_file(),
	(SELECT count(*) FROM heap LEFT JOIN drops USING (id))};
is(run_query("$settings $join"), '3|1|1002', "workers read the leader's list");
unlink $late or die "could not remove $late: $!";
like(
	run_query("$settings EXPLAIN (ANALYZE) $join"),
	qr/Launched: [12].*Parallel Seq Scan on heap.*->\s+Foreign Scan on drops/s,
	'in a scan that is not parallel-aware');

done_testing();
