# Files that change during a statement, and the progress of a scan
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use Cwd      qw(abs_path);
use IPC::Run ();
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node write_file define_table force_workers);
use Test::More;

my $node = start_node('live');
my $rows_of_ones = "id\n" . "1\n" x 10_000;

# Runs a command on the second of two files, after fetching some rows.  Returns
# the sum of the rest, or the error.
sub sum_rows_after_change
{
	my ($bytes, $command, %arguments) = @_;
	my $directory = abs_path(PostgreSQL::Test::Utils::tempdir);
	append_to_file("$directory/a.csv", "id\n0\n");
	append_to_file("$directory/b.csv", $bytes);
	utime 0, 0, "$directory/b.csv" if $arguments{old};
	my (undef, $rows, $error) = $node->psql(
		'postgres', qq{
		BEGIN;
		SET rownum.chunk_size = @{[ $arguments{chunk_size} // 100 ]};
		@{[ define_table($directory, 'id int', $arguments{options}) ]}
		DECLARE c CURSOR FOR SELECT * FROM t;
		FETCH $arguments{fetch} FROM c;
		\\! f='$directory/b.csv'; $command
		FETCH ALL FROM c;});
	my $sum = 0;
	$sum += $_ for split /\n/, $rows;
	return $error || $sum;
}

my $append  = 'echo 7 >>"$f"';
my $change_error = qr/changed while it was being read/;
for my $arguments (
	[ fetch => 1 ],
	[ fetch => 2 ],
	[ fetch => 2, old     => 1 ],
	[ fetch => 2, options => "append_only 'true'" ],
	[ fetch => 1, options => "encoding 'LATIN1'" ])
{
	is(sum_rows_after_change($rows_of_ones, $append, @$arguments), 10_000, "appended rows: @$arguments");
	is(sum_rows_after_change("${rows_of_ones}5", $append, @$arguments), 10_000, "incomplete row: @$arguments");
	is(sum_rows_after_change(qq{$rows_of_ones"5\n}, $append, @$arguments),
		10_000, "incomplete quoted field: @$arguments");
	is(sum_rows_after_change("${rows_of_ones}5", ':', @$arguments), 10_005, "no growth: @$arguments");
	like(sum_rows_after_change($rows_of_ones, '(echo id; yes 2 | head -20000) >"$f"', @$arguments),
		$change_error, "a longer rewrite: @$arguments");
}
like(sum_rows_after_change($rows_of_ones, 'cp "$f" "$f.new"; mv "$f.new" "$f"', fetch => 1),
	$change_error, 'replaced before it is opened');

is(sum_rows_after_change("${rows_of_ones}5", q{printf '\n7\n' >>"$f"}, fetch => 2),
	10_005, 'a complete last row counts when an append terminates it');

# Each changes one row in the middle of the file, in place.
my $overwrite =
  'printf 2 | dd of="$f" bs=1 seek=10003 conv=notrunc status=none';
my %rewrites = (
	'same size'  => $overwrite,
	'longer'     => "$overwrite; $append",
	'same mtime' => qq{touch -r "\$f" "\$f.time"; $overwrite; touch -r "\$f.time" "\$f"},
);
for my $name (sort keys %rewrites)
{
	for my $fetch (1, 2)
	{
		like(sum_rows_after_change($rows_of_ones, $rewrites{$name}, fetch => $fetch),
			$change_error, "rewrite in the middle: $name, after $fetch rows");
	}
}
is(sum_rows_after_change($rows_of_ones, 'chmod a+x "$f"', fetch => 2),
	10_000, 'digests prove that a new ctime changed no byte');

# This file is too large for block digests.
my $large = "id,padding\n" . ('1,' . 'x' x 9_997 . "\n") x 1_700;
my $append_row = 'echo 7,x >>"$f"';
my @large = (fetch => 2, chunk_size => 262_144);
my @append_only = (@large, options => "append_only 'true'");
like(sum_rows_after_change($large, $append_row, @large),
	qr/$change_error.*"append_only"/s, 'unproven growth names the remedy');
is(sum_rows_after_change("${large}5", $append_row, @append_only),
	1_700, 'append_only reads the complete rows that were listed');
like(sum_rows_after_change($large, qq{printf ID 1<>"\$f"; $append_row}, @append_only),
	$change_error, 'append_only detects changed leading bytes');
like(sum_rows_after_change($large, 'touch -r "$f" "$f.time"; printf ID 1<>"$f"; touch -r "$f.time" "$f"', @large),
	$change_error, 'a change that shows only in ctime');
is(sum_rows_after_change($large, 'echo id >"$f.new"; mv "$f.new" "$f"', @large),
	1_700, 'an open file can be replaced by renaming');

# Runs a query that scans the file once for each of two rows, and a command
# between the scans.  Returns the rows and any error.
sub run_between_scans
{
	my ($bytes, $query, $command) = @_;
	my $file = write_file($bytes);
	my (undef, $rows, $message) = $node->psql(
		'postgres', qq{
		BEGIN;
		SET rownum.chunk_size = 100;
		@{[ define_table($file, 'id int') ]}
		DECLARE c CURSOR FOR $query;
		FETCH c;
		\\! f='$file'; $command
		FETCH c;});
	return "$rows $message";
}

my $rescan =
  'SELECT (SELECT sum(id) FROM t WHERE id > n) FROM generate_series(-1, 0) n';
my $two_scans = 'SELECT sum(id) FROM t UNION ALL SELECT sum(id) FROM t';
for my $query ($rescan, $two_scans)
{
	is(run_between_scans($rows_of_ones, $query, $append),
		"10000\n10000 ", "append during $query");
	like(run_between_scans($rows_of_ones, $query, $rewrites{longer}),
		qr/^10000 .*$change_error/, "rewrite during $query");
}
like(run_between_scans("id\n1\n5", $two_scans, $append),
	qr/^6 .*$change_error/, 'two scans cannot disagree on a truncated last row');

my $path = write_file("id\n1\n5");
is( $node->safe_psql(
		'postgres', qq{
		BEGIN;
		@{[ define_table($path, 'id int') ]}
		DECLARE c CURSOR FOR
			SELECT (SELECT sum(id) FROM t WHERE id > n) FROM generate_series(-1, 0) n;
		FETCH c;
		\\! echo 7 >>'$path'
		FETCH c;}),
	"6\n6",
	'a rescan gives the same last row');

$path = write_file($rows_of_ones);
my $writer =
  IPC::Run::start([ 'sh', '-c', "while printf '1\\n'; do :; done >>'$path'" ]);
my (undef, $is_consistent, $error) = $node->psql('postgres',
	    'BEGIN; SET rownum.chunk_size = 1000;'
	  . force_workers(2)
	  . define_table($path, 'id int')
	  . 'SELECT sum(id) = count(*) FROM t;' x 10);
$writer->kill_kill;
is($error || $is_consistent, join("\n", ('t') x 10), 'a file with continuous appends');

my $progress = q{SELECT pg_stat_clear_snapshot() \gset
	SELECT relid::regclass, bytes_processed, bytes_total, tuples_processed
	FROM pg_stat_progress_copy;};
is( $node->safe_psql(
		'postgres', qq{
		BEGIN;
		SET rownum.chunk_size = 101;
		@{[ define_table(write_file($rows_of_ones), 'id int') ]}
		DECLARE c CURSOR FOR SELECT * FROM t;
		DECLARE d CURSOR FOR SELECT * FROM t;
		MOVE 1 IN c; $progress
		MOVE ALL IN d; $progress
		MOVE 50 IN c; $progress
		CLOSE c; $progress}),
	"t|101|20003|49\nt|101|20003|49\nt|202|20003|100",
	'the first scan shows its progress until it ends');

done_testing();
