# A parallel scan returns the rows of a serial one, at any chunk boundary.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use File::Basename qw(dirname);
use ReaderTest     qw(start_node write_file define_table force_workers);
use Test::More;

my $node = start_node('parallel');

# Quoted text here looks like rows, which causes wrong speculation.
$node->safe_psql(
	'postgres', q{
	SELECT setseed(0.5);
	CREATE TABLE expected AS
	SELECT id,
		(SELECT string_agg(
			(ARRAY[E'\n', E'\r\n', E'\r', '"', ',', '\', 'é', 'plain text',
				E'\n7,a,b\n'])[1 + floor(random() * 9)], '')
		 FROM generate_series(1, CASE id % 500 WHEN 0 THEN 3000 ELSE id % 7 END))
			AS note,
		nullif(id % 3, 0)::text AS tag
	FROM generate_series(1, 5000) id;});

my $columns = 'id int, note text, tag text';
my $digest  = 'SELECT count(*), sum(hashtext(t::text)) FROM';
my $expected   = $node->safe_psql('postgres', "$digest expected t");

sub query_in_parallel
{
	my ($table, $chunk_size, $query) = @_;
	my (undef, $rows, $error) = $node->psql('postgres',
			"BEGIN; $table SET rownum.chunk_size = $chunk_size;"
		  . force_workers(3)
		  . $query);
	return $error || $rows;
}

sub export_rows
{
	my ($rows, $options) = @_;
	my $path = write_file('');
	$node->safe_psql('postgres',
		"COPY (SELECT * FROM expected $rows) TO '$path' (FORMAT csv, $options)");
	return $path;
}

# So far the directory holds only these parts of the table, one with no rows.
my $directory = dirname(export_rows('WHERE false', 'HEADER'));
export_rows("WHERE id / 1500 = $_", 'HEADER') for 0 .. 3;
is(query_in_parallel(define_table($directory, $columns), $_, "$digest t"),
	$expected, "several files in chunks of $_")
  for 50, 262_144;

my @dialects = (
	[ 'HEADER',                "header 'true'" ],
	[ 'FORCE_QUOTE *',         "header 'false'" ],
	[ "HEADER, ESCAPE '\\'",   "escape '\\'" ],
	[ "HEADER, DELIMITER ';'", "header 'match'" ],);
for (@dialects)
{
	my ($written, $read) = @$_;
	my $table = define_table(export_rows('', $written), $columns, $read);
	is(query_in_parallel($table, $_, "$digest t"),
		$expected, "$written in chunks of $_")
	  for 3, 61, 1000;
}

my $table = define_table(export_rows('', 'HEADER'), $columns);
like(
	query_in_parallel($table, 61, "EXPLAIN ANALYZE $digest t"),
	qr/Workers Launched: [1-9].*Parallel Foreign Scan/s,
	'workers are launched');

my $repeated_query = "SELECT s.* FROM (VALUES (1), (2), (3)) v
	LEFT JOIN ($digest t) s ON true";
my $loop = 'SET enable_material = off;';
like(
	query_in_parallel($table, 61, "$loop EXPLAIN ANALYZE $repeated_query"),
	qr/Gather .* loops=3/,
	'the scan is restarted');
is( query_in_parallel($table, 61, "$loop $repeated_query"),
	join("\n", ($expected) x 3),
	'and gives the same rows each time');

my $valid = qq{id,note,tag\n} . qq{1,"a\n2,b,c\r\n",x\n} x 20_000;
for (
	[ "x,b,c\n",    qr/"x"/ ],
	[ "1,b\n",      qr/2 fields/ ],
	[ qq{1,"b,c\n}, qr/not closed/ ])
{
	my ($row, $error) = @$_;
	my $path = write_file($valid . $row . "1,b,c\n" x 1000);
	like(
		query_in_parallel(define_table($path, $columns), 97, "$digest t"),
		qr/$error.*line 60002\b/s,
		'an error has its line, in any process');
}

done_testing();
