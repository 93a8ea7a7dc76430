# The verifier's rules for files (absent columns, file order) and for encodings
use strict;
use warnings;

use Cwd qw(abs_path);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node);
use Test::More;

my $node = start_node('verify_files');

# Creates the foreign table "batch" on a new directory, and returns its path.
sub create_batch
{
	my ($columns, %files) = @_;
	my $directory = abs_path(PostgreSQL::Test::Utils::tempdir);
	append_to_file("$directory/$_", $files{$_}) for keys %files;
	$node->safe_psql(
		'postgres', "SET client_min_messages = warning;
		DROP FOREIGN TABLE IF EXISTS batch CASCADE;
		CREATE FOREIGN TABLE batch ($columns) SERVER rownum OPTIONS (filename '$directory')");
	return $directory;
}

# Returns the names of the checks that are not ok, ties included, or the error.
# The table "result" is like "target", and has "$result_rows".
sub run_verifier
{
	my ($call, $result_rows) = @_;
	my (undef, $output, $error) = $node->psql(
		'postgres', "BEGIN; CREATE TABLE result (LIKE target);
		INSERT INTO result VALUES $result_rows;
		SELECT string_agg(check_name, ' ') FROM rownum.$call WHERE ok IS NOT TRUE");
	return $output . $error;
}

sub create_target
{
	my ($columns, $rows) = @_;
	$node->safe_psql(
		'postgres', "SET client_min_messages = warning; DROP TABLE IF EXISTS target;
		CREATE TABLE target ($columns); INSERT INTO target VALUES $rows");
	return;
}

# Absent columns
create_batch(
	q{op text, id int, at int, doc text OPTIONS (optional 'true')},
	'1.csv' => "op,id,at,doc\nU,1,2,batch\nU,2,2,batch\nU,3,2,batch\nD,3,3,deletion\n"
	  . "U,4,2,\nU,5,9,\nU,7,3,newer\nU,7,2,older\n",
	'2.csv' => "op,id,at\n" . join('', map { "U,$_,5\n" } 1 .. 8));
create_target('id int, at int, doc text',
	join ', ', map { "($_, " . ($_ == 2 ? 3 : 1) . ", 'target')" } 1 .. 7);
my %expected = (
	1 => [ "5, 'batch'",  "5, 'target'", 'comes from an earlier batch row' ],
	2 => [ "5, 'target'", "5, 'batch'",  'comes from a newer target row' ],
	3 => [ '5, NULL',     "5, 'batch'",  'never comes from before a deletion' ],
	4 => [ '5, NULL',     "5, 'target'", 'takes an earlier NULL' ],
	5 => [ '9, NULL',     "9, 'target'", 'differs from an empty field' ],
	6 => [ "5, 'target'", '5, NULL',     'keeps the value in the target' ],
	7 => [ "5, 'newer'",  "5, 'older'",  'follows latest_by' ],
	8 => [ '5, NULL',     "5, ''",       'is NULL in a new key' ]);
my $merge = q{verify_merged('target', 'batch', 'id', 'at', 'result', deleted_when => $$op = 'D'$$)};
for my $wrong_id (0, sort keys %expected)
{
	my $rows = join ', ', map { "($_, $expected{$_}[$_ == $wrong_id ? 1 : 0])" } keys %expected;
	is(run_verifier($merge, $rows), $wrong_id ? 'changed' : '',
		$wrong_id ? "an absent column $expected{$wrong_id}[2]" : 'absent columns cause no tie');
}

# On seeded files with ties, deletions and absent columns, merged() agrees.
srand 1;
for my $round (1 .. 4)
{
	my %files;
	for my $file_number (1 .. 5)
	{
		my @optional = grep { rand() < 0.5 } qw(a b);
		my @rows = map {
			join ',', rand() < 0.2 ? 'D' : 'U', int rand 40, int rand 5,
			  map { rand() < 0.2 ? '' : int rand 1000 } @optional
		} 1 .. 30;
		$files{"$file_number.csv"} = join "\n", join(',', qw(op id at), @optional), @rows, '';
	}
	create_batch(q{op text, id int, at int, a int OPTIONS (optional 'true'), b text OPTIONS (optional 'true')},
		%files);
	create_target('id int, at int, a int, b text, unpaired int',
		join ', ', map { "($_, " . int(rand 6) . ", -$_, 'target', 1)" } 10 .. 45);
	is( $node->safe_psql(
			'postgres', q{
			SELECT string_agg(concat_ws(' ', latest_by, older, detail), E'\n')
			FROM unnest('{at, NULL}'::text[]) latest_by, unnest('{replace, skip}'::text[]) older,
			     rownum.verify_merged('target', 'batch', 'id', latest_by, NULL, older, $$op = 'D'$$)
			WHERE NOT ok}),
		'',
		"merged() agrees with the reference in round $round");
}

my @wide_columns = map { "c$_" } 1 .. 200;
create_batch('id int, at int, ' . join(', ', map { "$_ int OPTIONS (optional 'true')" } @wide_columns),
	'1.csv' => "id,at\n1,2\n");
create_target('id int, at int, ' . join(', ', map { "$_ int DEFAULT 1" } @wide_columns), '(1, 1)');
is(run_verifier(q{verify_merged('target', 'batch', 'id', 'at', 'result')}, '(1, 2' . ', 1' x 199 . ", $_)"),
	$_ == 1 ? '' : 'changed', "200 absent columns, the last of which is $_")
  for 1, 7;

create_batch('op text, id int, at int', '1.csv' => "op,id,at\nU,1,1\n", '2.csv' => "op,id,at\n\nD,1,\n");
create_target('id int, at int', '(2, 1)');
like(run_verifier($merge, '(1, 1)'), qr/latest_by is null.*2\.csv", line 3/s,
	'the error for an undated deletion names its file and line');

# File order.  Each value of the option makes another file the last.
my $directory = create_batch('id int, v int, _file text', map { ("$_.csv" => "id,v\n1,$_\n") } 9 .. 11);
utime 1, 1, "$directory/9.csv", "$directory/11.csv";
create_target('id int, v int, _file text', "(1, 0, '$directory/010.csv')");
$node->safe_psql('postgres', 'CREATE VIEW reordered AS SELECT * FROM batch ORDER BY v DESC');
my @calls = (
	q{verify_latest('batch', 'id', NULL, 'result')},
	q{verify_latest('batch', 'id', '_file', 'result')},
	q{verify_latest('reordered', 'id', '_file', 'result')},
	q{verify_merged('target', 'batch', 'id', 'id', 'result')},
	q{verify_merged('target', 'batch', 'id', '_file', 'result')});
like(run_verifier($_, '(1)'), qr/file_order/, "ambiguous file order: $_") for @calls;
is(run_verifier(q{verify_latest('batch', 'id', 'v', 'result')}, "(1, 11, '$directory/11.csv')"),
	'', 'file order is not needed where latest_by decides');

my $skip_older = q{verify_merged('target', 'batch', 'id', '_file', 'result', 'skip')};
my $action = 'ADD';
for my $order_case ([ 'path', 9, 11 ], [ 'modified', 10, 9 ], [ 'natural', 11, 9 ])
{
	my ($order, $latest, $superseded) = @$order_case;
	$node->safe_psql('postgres', "ALTER FOREIGN TABLE batch OPTIONS ($action file_order '$order')");
	$action = 'SET';
	for my $call (@calls)
	{
		is(run_verifier($call, "(1, $latest, '$directory/$latest.csv')"), '', "$order passes: $call");
		like(run_verifier($call, "(1, $superseded, '$directory/$superseded.csv')"),
			qr/\A(?:changed|missing extra)\z/, "$order fails: $call");
	}
	like(run_verifier($skip_older, "(1, $latest, '$directory/$latest.csv')"),
		$order eq 'modified' ? qr/no modification time/ : qr/\A\z/, "$order against a stored path");
}
create_target('id int, v int, _file text', "(1, 0, '$directory/0100.csv')");
is(run_verifier($skip_older, "(1, 0, '$directory/0100.csv')"), '', 'a stored path is newer in natural order');

# U+00E9 precedes U+20AC in UTF-8, and follows it in WIN1252.
$node->safe_psql('postgres', q{CREATE DATABASE win1252 ENCODING 'WIN1252' LOCALE 'C' TEMPLATE template0});
is( $node->safe_psql(
		'win1252', q{
		CREATE EXTENSION rownum;
		CREATE TABLE source AS SELECT v, ARRAY[v] AS a FROM unnest(ARRAY[U&'\20AC', U&'\00E9']) v;
		CREATE TABLE result AS SELECT *, row_number() OVER (ORDER BY v DESC) FROM source;
		SELECT string_agg((SELECT bool_and(ok)::text
		                   FROM rownum.verify_numbered('source', NULL, order_by, NULL, 'result', ordering => ordering)),
		                  ' ' ORDER BY ordering, order_by)
		FROM unnest('{duckdb, postgres, spark}'::text[]) ordering, unnest('{a, v}'::text[]) order_by}),
	'true true false false true true',
	'spark and duckdb order by UTF-8 bytes in another encoding');

done_testing();
