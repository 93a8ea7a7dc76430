# The engine's memory, temporary files and workers
use strict;
use warnings;

use Cwd qw(abs_path);
use JSON::PP qw(decode_json);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = PostgreSQL::Test::Cluster->new('engine');
$node->init;
$node->append_conf('postgresql.conf', 'hash_mem_multiplier = 1');
$node->start;

my $path = abs_path($node->data_dir) . '/t.csv';
$node->safe_psql(
	'postgres', qq{
	CREATE EXTENSION rownum;
	COPY (SELECT i, i % 100000 AS many, 0 AS one, md5(i::text) AS v
		  FROM generate_series(1, 400000) i) TO '$path' (FORMAT csv, HEADER);
	CREATE FOREIGN TABLE t (i int, many int, one int, v text)
		SERVER rownum OPTIONS (filename '$path');});

my $numbering = q{rownum.numbered(NULL::t, 'many', 'v')};
my $checksum = "SELECT count(*), sum(row_number * (item).i) FROM $numbering";
my $expected = $node->safe_psql('postgres',
	q{SET rownum.enable_pushdown = off;
	  SELECT count(*), sum(n * i) FROM
	  (SELECT i, row_number() OVER (PARTITION BY many ORDER BY v) n FROM t) s});

sub explain_call
{
	my ($settings, $call) = @_;
	my $plan = $node->safe_psql('postgres',
		"$settings; EXPLAIN (ANALYZE, FORMAT json) SELECT * FROM $call");
	return decode_json($plan)->[0]{Plan};
}

sub list_temporary_files
{
	return glob $node->data_dir . '/base/pgsql_tmp/*';
}

my $limit_kb = 2048;
my $fixed_kb = 512;
for my $arguments (q{'many', 'v'}, q{'one', 'v'}, q{NULL, 'v'},
	q{'many', 'v', 2}, q{'many', 'v', output => 'input'})
{
	for my $workers (0, 2)
	{
		my $plan = explain_call(
			"SET work_mem = $limit_kb;
			 SET min_parallel_table_scan_size = 0;
			 SET max_parallel_workers_per_gather = $workers",
			"rownum.numbered(NULL::t, $arguments)");
		my $name = "($arguments) with $workers workers";
		cmp_ok(
			$plan->{'Peak Memory Usage'}, '<=',
			$limit_kb + $fixed_kb, "$name stays within its memory");
		cmp_ok($plan->{'Disk Usage'}, '>', 0, "$name spills");
	}
}

my $serial = 'SET max_parallel_workers_per_gather = 0';
is(explain_call("$serial; SET work_mem = '256MB'", $numbering)->{'Disk Usage'},
	0, 'input that fits in memory does not spill');
is( explain_call($serial, q{rownum.numbered(NULL::t, 'one', 'v', 10)})
	  ->{'Disk Usage'},
	0,
	'top N over few groups does not spill');

for my $settings (
	$serial,
	'SET max_parallel_workers = 0',
	'SET parallel_leader_participation = off',
	q{SET work_mem = '64kB'})
{
	is($node->safe_psql('postgres', "$settings; $checksum"),
		$expected, "correct result after $settings");
}

# After each of these, the same connection must work and no file may be left.
my %terminations = (
	'temp_file_limit' => [ "SET temp_file_limit = '1MB'; $checksum", qr/temp_file_limit/ ],
	'a timeout' => [
		"SET statement_timeout = '30ms'; SELECT count(pg_sleep(1)) FROM $numbering",
		qr/statement timeout/
	],
	'an error during output' => [
		"SELECT sum(1 / (row_number - 3)) FROM $numbering",
		qr/division by zero/
	],
	'an abandoned cursor' => [
		"BEGIN; DECLARE c CURSOR FOR SELECT * FROM $numbering;
		 MOVE 5 IN c; ROLLBACK",
		qr/\A\z/
	]);
for my $name (sort keys %terminations)
{
	my ($sql, $message) = @{ $terminations{$name} };
	for my $workers (0, 2)
	{
		my (undef, $rows, $error) = $node->psql(
			'postgres',
			"SET max_parallel_workers_per_gather = $workers; $sql;
			 RESET ALL; $checksum",
			on_error_stop => 0);
		like($error, $message, "$name with $workers workers");
		is($rows, $expected, 'the connection works afterwards');
		is_deeply([ list_temporary_files() ], [], 'no file is left');
	}
}

done_testing();
