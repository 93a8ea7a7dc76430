# The program rownum_verify: its arguments, output, exit status and connection
use strict;
use warnings;

use Cwd      qw(abs_path);
use IPC::Run ();
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node write_file);
use Test::More;

my $node = start_node('rownum_verify');
local $ENV{PGHOST} = $node->host;
local $ENV{PGPORT} = $node->port;
local $ENV{PGDATABASE} = 'postgres';

# Checks the exit status, and both streams together against a pattern.
sub check_exit
{
	my ($name, $status, $pattern, @arguments) = @_;
	IPC::Run::run([ 'rownum_verify', @arguments ], '<', \'', '>&', \my $output);
	is($?, $status << 8, "$name: exit status") or diag $output;
	like($output, $pattern, "$name: output");
	return $output;
}

# Returns prove's report on the TAP text.
sub run_prove
{
	my ($tap) = @_;
	IPC::Run::run([ qw(prove --norc --exec cat), write_file($tap) ],
		'>&', \my $report);
	return $report;
}

sub write_result
{
	my ($rows) = @_;
	return ('--result', write_file("team,score,name,row_number\n$rows"));
}

my $passing_tap = qr/\A1\.\.\d+\n(?:ok \d+ - .*\n|# .*\n)+\z/;
my $source = write_file("team,score,name\na,1,007\na,2,x\nb,5,y\n");
my $rows = "a,1,007,1\na,2,x,2\nb,5,y,1\n";
my @window = qw(--partition-by team --order-by score);
my @numbered = ('numbered', $source, @window);
my @by_key = qw(--key id --latest-by seen);

$node->safe_psql(
	'postgres', q{
	CREATE TABLE scores (team, score, name) AS VALUES ('a', 1, 'x'), ('a', 1, 'y');
	CREATE TABLE prices (id int, seen int, price numeric(5, 1));
	INSERT INTO prices VALUES (1, 1, 2.5);
	CREATE TABLE readings (id, amount, at, "deviceName") AS
		VALUES (1, 16777216::real, timestamp '2024-01-01 10:00:00.5', '007');
	CREATE VIEW slow AS SELECT * FROM scores WHERE pg_sleep(600) IS NOT NULL;
	CREATE SCHEMA other;
	CREATE TABLE other.hidden AS TABLE scores;});
my $count_relations = 'SELECT count(*) FROM pg_class';
my $relations = $node->safe_psql('postgres', $count_relations);

program_help_ok('rownum_verify');
program_version_ok('rownum_verify');
check_exit('unknown flag', 2, qr/--help/, '--bogus');
check_exit('no subcommand', 2, qr/no subcommand/);
check_exit('unknown subcommand', 2, qr/unknown subcommand "sorted"/, 'sorted');
check_exit('no batch', 2, qr/no batch given/, qw(merged prices));
check_exit('extra argument', 2, qr/too many.*"more"/, @numbered, 'more');
check_exit('flag of another subcommand', 2, qr/--key does not apply/, @numbered, @by_key);
check_exit('repeated flag', 2, qr/--order-by is given twice/, @numbered, qw(--order-by name));
check_exit('options for a table', 2, qr/--source-options needs a path/,
	qw(numbered scores --source-options {}), @window);

check_exit('own result', 0, $passing_tap, @numbered);
like(run_prove(check_exit('correct result', 0, $passing_tap, @numbered, write_result($rows))),
	qr/^Result: PASS$/m, 'prove passes a correct result');
like(
	run_prove(
		check_exit('wrong numbers', 1, qr/^not ok \d - numbers/m,
			@numbered, write_result("a,1,007,2\na,2,x,1\nb,5,y,1\n"))),
	qr/^Result: FAIL$/m,
	'prove fails a wrong result');
check_exit('top and number column', 0, $passing_tap, @numbered,
	qw(--top 1 --number-column rn --result),
	write_file("rn,team,score,name\n1,a,1,007\n1,b,5,y\n"));
check_exit('no partitions', 0, $passing_tap, 'numbered', $source, qw(--order-by score),
	write_result("a,1,007,1\na,2,x,2\nb,5,y,3\n"));
check_exit('ties', 0, qr/^ok \d - ties \(\d+ rows?\)/m, qw(numbered scores), @window);
check_exit('--no-ties', 1, qr/^not ok \d - ties/m, qw(numbered scores --no-ties), @window);
check_exit('--no-ties without any', 0, $passing_tap, @numbered, '--no-ties');

my @null_first = (
	'numbered', write_file("team,score,name\na,1,x\na,,y\n"),
	@window, write_result("a,,y,1\na,1,x,2\n"));
check_exit('NULL first', 1, qr/^# .*spark/mi, @null_first);
check_exit('NULL first, as in Spark', 0, $passing_tap, @null_first, qw(--ordering spark));

check_exit('NULL last, as in DuckDB', 0, $passing_tap, 'numbered',
	write_file("team,score,name\na,1,x\na,,y\n"),
	qw(--partition-by team --ordering duckdb --order-by), 'score DESC',
	write_result("a,1,x,1\na,,y,2\n"));

# Runs "numbered" with --ordering spark on two files, given by their content.
sub check_spark_result
{
	my ($name, $status, $pattern, $source_text, $result_text, @options) = @_;
	return check_exit("Spark: $name", $status, $pattern, 'numbered', write_file($source_text),
		qw(--partition-by k --order-by v --ordering spark --result),
		write_file($result_text), @options);
}

check_spark_result('backslash escapes', 0, $passing_tap,
	qq{k,v,path\n1,1,"C:\\a, ""b"""\n}, qq{k,v,path,row_number\n1,1,"C:\\\\a, \\"b\\"",1\n});
check_spark_result('escape given', 0, $passing_tap,
	qq{k,v,path\n1,1,"C:\\\\a, b"\n}, qq{k,v,path,row_number\n1,1,"C:\\\\a, b",1\n},
	'--result-options', '{"escape": "\""}');
for my $zone_case ([ 'Europe/Berlin', 0, $passing_tap ], [ 'UTC', 1, qr/^not ok/m ])
{
	my ($zone, $status, $pattern) = @$zone_case;
	local $ENV{PGTZ} = $zone;
	check_spark_result("zone offsets in $zone", $status, $pattern,
		"k,v\n1,2024-01-31 10:00:00\n1,2024-10-27 02:30:00\n",
		"k,v,row_number\n1,2024-01-31T10:00:00.000+01:00,1\n1,2024-10-27T02:30:00.000+02:00,2\n");
}
my $named_rows = "k,v,Full Name\n1,20,Ana\n1,10,v\n";
check_spark_result('no header', 0, qr/found no header.*^ok 1/ms,
	$named_rows, "1,10,v,1\n1,20,Ana,2\n");
check_spark_result('no header, wrong numbers', 1, qr/^not ok \d - numbers/m,
	$named_rows, "1,10,v,2\n1,20,Ana,1\n");
check_spark_result('no header, too few fields', 2, qr/line 1/, $named_rows, "1,10,1\n1,20,2\n");
check_spark_result('header in another order', 0, $passing_tap,
	$named_rows, "row_number,Full Name,v,k\n1,v,10,1\n2,Ana,20,1\n");
check_spark_result('header with a missing column', 1, qr/^not ok 1 - columns/m,
	$named_rows, "k,v,row_number\n1,10,1\n1,20,2\n");
check_spark_result('empty result', 1, qr/^not ok \d - missing/m, $named_rows, '');
check_spark_result('row of NULLs', 0, $passing_tap, "k,v\n1,1\n,\n\n", "k,v,row_number\n,,1\n1,1,1\n");
check_spark_result('missing row of NULLs', 1, qr/^not ok \d - missing/m,
	"k,v\n1,1\n,\n", "k,v,row_number\n1,1,1\n");

my $batch = write_file("id,seen,price\n1,0,9\n2,1,3\n2,2,4\n");
my @merged = ('merged', 'prices', $batch, @by_key);
my @newest = ('--result', write_file("id,seen,price\n1,0,9\n2,2,4\n"));
check_exit('latest', 0, $passing_tap, 'latest', $batch, @by_key, @newest);
check_exit('latest in input order', 0, $passing_tap, 'latest', $batch, qw(--key id), @newest);
check_exit('merged in input order', 0, $passing_tap, qw(merged prices), $batch, qw(--key id --older skip), @newest);
check_exit('merged', 0, $passing_tap, @merged, @newest);
check_exit('--older', 1, qr/^not ok/m, @merged, @newest, qw(--older skip));
check_exit('--deleted-when', 0, $passing_tap, qw(merged --target),
	write_file("id,seen\n1,1\n2,1\n"),
	'--batch', write_file("id,seen,op\n1,2,D\n"),
	@by_key, '--deleted-when', q{op = 'D'},
	'--result', write_file("id,seen\n2,1\n"));

# On its own, this result's names would be taken for numbers.
check_exit('types of the source', 0, $passing_tap, 'numbered',
	write_file("team,score,name\na,1,7\na,2,007\n"),
	@window, qw(--top 1), write_result("a,1,7,1\n"));
check_exit('no rounding to a type', 1, qr/^not ok/m, qw(latest prices), @by_key,
	'--result', write_file("id,seen,price\n1,1,2.51\n"));
for my $row_case (
	[ 0, '16777216,2024-01-01 10:00:00.5,007' ],
	[ 1, '16777217,2024-01-01 10:00:00.5,007' ],
	[ 1, '16777216,2024-01-01 10:00:00.5000001,007' ])
{
	my ($status, $row) = @$row_case;
	check_exit("no rounding by the reader: $row", $status, $status ? qr/^not ok \d - changed/m : $passing_tap,
		qw(latest readings --key id --result), write_file("id,amount,at,deviceName\n1,$row\n"));
}
check_exit('--columns', 0, $passing_tap, 'numbered',
	write_file("team,score,name\na,9,x\na,10,y\n"),
	@window, '--columns', 'score text', write_result("a,10,y,1\na,9,x,2\n"));
check_exit('table options', 0, $passing_tap, 'numbered',
	write_file("team,score,name\na,1,none\nb,1,x\n"),
	@window, write_result("a,1,nil,1\nb,1,x,1\n"),
	'--source-options', '{"null": "none"}',
	'--result-options', '{"null": "nil"}');
check_exit('result with a missing column', 1, qr/^not ok 1 - columns.*\n# .*name/m,
	@numbered, '--result', write_file("team,score,row_number\na,1,1\n"));

my $directory = abs_path(PostgreSQL::Test::Utils::tempdir);
my $all_missing = qr/^not ok \d - missing \(3 rows\)/m;
check_exit('only a header', 1, $all_missing, @numbered, write_result(''));
check_exit('empty file', 1, $all_missing, @numbered, '--result', write_file(''));
check_exit('empty directory', 1, $all_missing, @numbered, '--result', $directory);
check_exit('no such result', 2, qr/No such file/, @numbered, '--result', "$directory/none");
check_exit('no such source', 2, qr/No such file/, 'numbered', "$directory/none", @window);
check_exit('batch that matches no file', 2, qr/matches no file/,
	qw(merged prices), "$directory/*.csv", @by_key);
check_exit('no such table', 2, qr/"none" does not exist/, qw(numbered none), @window);

my $forgery = "\nok 9 - forged\rok 10\nBail out!\n1..1\e[2K";
my $output = check_exit('row that looks like TAP', 1, qr/forged/,
	@numbered, write_result(qq{${rows}c,1,"$forgery",1\n}));
unlike($output, qr/^(?:ok 9|Bail)|[\r\e]/m, 'it forges no line');
unlike(run_prove($output), qr/Parse errors|Bailout/, 'prove sees only the checks');
check_exit('error that quotes such a row', 2, qr/\A(?:rownum_verify: [^\r\e\n]*\n)+\z/,
	@numbered, write_result(qq{a,"$forgery",x,1\n}));

{
	local @ENV{qw(PGHOST PGDATABASE)} = ($directory, 'none');
	check_exit('no server', 2, qr/connection to server/, @numbered);
	check_exit('connection flags', 0, $passing_tap, '-h', $node->host, '-p', $node->port,
		qw(-d postgres), @numbered);
	check_exit('connection string', 0, $passing_tap, '-d', $node->connstr('postgres'), @numbered);
}
{
	local $ENV{PGOPTIONS} = '-c search_path=other';
	check_exit('search path', 0, $passing_tap, qw(numbered hidden), @window);
}
check_exit('no extension', 2, qr/CREATE EXTENSION rownum/, qw(-d template1), @numbered);

my $sleepers = q{FROM pg_stat_activity WHERE wait_event = 'PgSleep'};
my $program = IPC::Run::start([ qw(rownum_verify numbered slow), @window ],
	'>&', \my $messages, IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));
$node->poll_query_until('postgres', "SELECT count(*) = 1 $sleepers")
  or BAIL_OUT('the query did not start');
$program->signal('INT');
$program->finish;
is($program->full_result(0), 2 << 8, 'Ctrl-C: exit status');
like($messages, qr/canceled/, 'Ctrl-C: output');
is($node->safe_psql('postgres', "SELECT count(*) $sleepers"), 0, 'Ctrl-C ends the query');

# Digits beyond microseconds, where the source is a path too
for my $case (
	[ 'equal times', '.5', '.5000000', 0, $passing_tap ],
	[ 'a seventh digit in the result only', '.5', '.5000001', 1, qr/^not ok \d - changed/m ],
	[ 'a seventh digit in both', '.5000001', '.5000001', 0, $passing_tap ])
{
	my ($name, $source_fraction, $result_fraction, $status, $pattern) = @$case;
	check_exit(
		$name, $status, $pattern,
		'latest', write_file("id,seen,at\n1,1,2024-01-01 10:00:00$source_fraction\n"),
		'--columns', 'id int, seen int, at timestamp', @by_key,
		'--result', write_file("id,seen,at\n1,1,2024-01-01T10:00:00$result_fraction\n"));
}

# The writer commits once the program waits for its lock.
my $writer = IPC::Run::start(
	[
		qw(psql -Xq -c), q{
		TRUNCATE prices; INSERT INTO prices VALUES (1, 2, 3);
		DO $$BEGIN
			WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted) LOOP PERFORM pg_sleep(0.01); END LOOP;
		END$$}
	],
	IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));
$node->poll_query_until('postgres', "SELECT count(*) = 1 $sleepers")
  or BAIL_OUT('the writer did not start');
check_exit('empty result, behind TRUNCATE', 1, qr/^not ok \d - missing/m,
	qw(latest prices), @by_key, '--result', write_file("id,seen,price\n"));
$writer->finish;

is($node->safe_psql('postgres', $count_relations), $relations, 'no relation remains');

$node->safe_psql('postgres', q{CREATE ROLE checker LOGIN SUPERUSER PASSWORD 'sesame'});
unlink $node->data_dir . '/pg_hba.conf';
$node->append_conf('pg_hba.conf', 'local all all scram-sha-256');
$node->restart;
local $ENV{PGPASSFILE} = "$directory/none";
check_exit('-w', 2, qr/no password supplied/, qw(-U checker -w), @numbered);

# Without a terminal, the prompt reads standard input.
for my $flags ([], ['-W'])
{
	ok( IPC::Run::run(
			[ qw(setsid --wait rownum_verify -U checker), @$flags, @numbered ],
			'<', \"sesame\n", '>&', \my $prompted),
		"password prompt @$flags: exit status");
	like($prompted, qr/^Password: .*^ok 1/ms, "password prompt @$flags: output");
}

done_testing();
