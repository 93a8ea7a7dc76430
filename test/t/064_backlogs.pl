# Files that ingest() applies together give the rows, counts and state that
# they give one by one.  A trigger that does nothing forces the latter.
# ROWNUM_TEST_CASES and ROWNUM_TEST_SEED set how many cases, and which.
use strict;
use warnings;

use Cwd qw(abs_path);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node force_workers);
use Test::More;

my $count = $ENV{ROWNUM_TEST_CASES} // 16;
srand($ENV{ROWNUM_TEST_SEED} // 1);

my $node = start_node('backlogs');
my $root = abs_path(PostgreSQL::Test::Utils::tempdir);
$node->safe_psql(
	'postgres', q{
	CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'});

sub choose_random
{
	my @choices = @_;
	return $choices[ rand @choices ];
}

# Keys are equal in two text formats, and versions often tie, or are NULL where
# the row is no deletion.
sub generate_random_file
{
	my ($keys) = @_;
	my $text = "id,version,value,op\n";
	for (1 .. choose_random(0, 1, $keys, 3 * $keys))
	{
		my $operation = choose_random(qw(U U U D));
		$text .= join(',',
			int(rand $keys) . choose_random('', '.0'),
			choose_random($operation eq 'D' ? () : '', 1 .. 5),
			choose_random('', 'a', 'b', 'c' x 200),
			$operation) . "\n";
	}
	return $text;
}

sub ingest
{
	my ($target, $inbox, $settings, $condition) = @_;
	return $node->safe_psql(
		'postgres', "$settings;
		SELECT * FROM rownum.ingest('$target', '$inbox', 'id', 'version', $condition);
		SELECT * FROM $target ORDER BY id;
		SELECT format('TABLE %s ORDER BY 1', oid::regclass) FROM pg_class
		WHERE relname ~ '^${target}_.*_deleted_keys\$' \\gexec");
}

for my $case (1 .. $count)
{
	my $keys = choose_random(3, 20, 500);
	my $constraint = choose_random('', 'PRIMARY KEY');
	my $condition = choose_random('NULL', (q{$$op = 'D'$$}) x 3);
	my $settings = choose_random('', q{SET work_mem = '64kB'}, force_workers(2));

	mkdir "$root/$case" or die "could not create $root/$case: $!";
	$node->safe_psql(
		'postgres', "
		CREATE TABLE together$case (id numeric $constraint, version int, value text,
			kept text DEFAULT 'new');
		INSERT INTO together$case
		SELECT i, i % 5, 'a', 'old' FROM generate_series(0, $keys, 2) i;
		CREATE TABLE apart$case (LIKE together$case INCLUDING ALL);
		INSERT INTO apart$case TABLE together$case;
		CREATE TRIGGER pass AFTER INSERT ON apart$case EXECUTE FUNCTION pass();
		CREATE FOREIGN TABLE inbox$case (id numeric, version int, value text, op text)
			SERVER rownum OPTIONS (filename '$root/$case')");
	for my $call (1 .. 2)
	{
		append_to_file("$root/$case/$call-$_.csv", generate_random_file($keys)) for 1 .. 6;
		is( ingest("together$case", "inbox$case", $settings, $condition),
			ingest("apart$case", "inbox$case", $settings, $condition),
			"case $case, call $call");
	}
}

# More files than wait at once, each of which changes the same row
mkdir "$root/many" or die "could not create $root/many: $!";
append_to_file(sprintf('%s/many/%03d.csv', $root, $_), "id,version\n1,$_\n") for 1 .. 300;
my %writes = ('' => 2, ', UNIQUE (version)' => 300);
for my $constraint (sort keys %writes)
{
	is( $node->safe_psql(
			'postgres', "BEGIN;
			CREATE TABLE t (id int, version int$constraint);
			CREATE FOREIGN TABLE many (id int, version int) SERVER rownum OPTIONS (filename '$root/many');
			SELECT count(*), sum(inserted), sum(updated) FROM rownum.ingest('t', 'many', 'id', 'version');
			TABLE t;
			SELECT n_tup_ins + n_tup_upd FROM pg_stat_xact_user_tables WHERE relname = 't';
			ROLLBACK"),
		"300|1|299\n1|300\n$writes{$constraint}",
		"300 files take $writes{$constraint} writes");
}

is( $node->safe_psql(
		'postgres', "BEGIN;
		CREATE TABLE t (id int, version int);
		CREATE FUNCTION has_rows() RETURNS boolean STABLE RETURN EXISTS (TABLE t);
		CREATE FOREIGN TABLE many (id int, version int) SERVER rownum OPTIONS (filename '$root/many/00?.csv');
		SELECT sum(inserted), sum(deleted) FROM rownum.ingest('t', 'many', 'id', 'version', 'has_rows()');
		ROLLBACK"),
	'5|4',
	'a condition that reads the target sees each file applied');

mkdir "$root/undone" or die "could not create $root/undone: $!";
append_to_file("$root/undone/$_.csv", "id,version,value\n1,1,$_\n") for 1, 2;
is( $node->safe_psql(
		'postgres', "BEGIN;
		CREATE TABLE t AS SELECT 1 AS id, 1 AS version, 2 AS value;
		CREATE FOREIGN TABLE undone (id int, version int, value int) SERVER rownum OPTIONS (filename '$root/undone');
		SELECT sum(updated) FROM rownum.ingest('t', 'undone', 'id', 'version');
		SELECT ctid, * FROM t;
		ROLLBACK"),
	"2\n(0,1)|1|1|2",
	'a row that ends as it began is not written');

# A domain's constraint samples the memory contexts as each row is resolved.
mkdir "$root/wide" or die "could not create $root/wide: $!";
append_to_file("$root/wide/$_.csv", "id,version,value\n1,$_," . ($_ x 100_000) . "\n")
  for 100 .. 199;
my $peak_bytes = $node->safe_psql(
	'postgres', "BEGIN; SET work_mem = '64kB'; SET test.peak_bytes = 0;
	CREATE FUNCTION sample_memory() RETURNS boolean
	RETURN set_config('test.peak_bytes', greatest(current_setting('test.peak_bytes')::bigint,
		(SELECT sum(total_bytes) FROM pg_backend_memory_contexts))::text, false) IS NOT NULL;
	CREATE DOMAIN sampled AS text CHECK (sample_memory());
	CREATE TABLE t (id int, version int, value sampled);
	CREATE FOREIGN TABLE wide (id int, version int, value text) SERVER rownum OPTIONS (filename '$root/wide');
	DO \$\$ BEGIN PERFORM rownum.ingest('t', 'wide', 'id', 'version'); END \$\$;
	SHOW test.peak_bytes;
	ROLLBACK");
ok($peak_bytes > 0 && $peak_bytes < 15_000_000,
	'a key with 30MB of versions keeps only a few of them in memory')
  or diag "peak of $peak_bytes bytes";

done_testing();
