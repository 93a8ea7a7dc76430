# Invalid rows can be skipped, counted and listed, and errors respect privileges.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use ReaderTest qw(start_node write_file define_table read_file force_workers);
use Test::More;

my $node   = start_node('invalid_rows');
my $ignore = "on_error 'ignore'";

my $mixed = qq{id,name\n1,a\n2\n3,b,c\nx,d\n4,\xFF\n5,"e"f\n6,g\n7,\xE9\n8,"h\ni"\n};
like(
	read_file(
		$node, $mixed,
		options => $ignore,
		query   => q{SELECT string_agg(name, ' ') FROM t}),
	qr/^a g h\niNOTICE: +00000: 6 rows were skipped/,
	'every column is checked, and every error in a chunk');
like(read_file($node, $mixed, options => "$ignore, reject_limit '6'"),
	qr/6 rows/, 'as many as the limit');
like(
	read_file($node, $mixed, options => "$ignore, reject_limit '5'"),
	qr/22P04.*reject_limit.*line 9$/s,
	'one more than the limit');
like(
	read_file($node, qq{id,name\n1,"a\n2,b\n}, options => $ignore),
	qr/ERROR.*not closed/,
	'an unclosed quote would hide valid rows');

is( read_file(
		$node, qq{${mixed}9,"j},
		query => 'SELECT line, column_name, left(error, 14), record
			FROM rownum.rejects(\'t\')'),
	join("\n",
		'3|name|row has 1 fiel|2',      '4||row has 3 fiel|3,b,c',
		'5|id|invalid input |x,d',      '6|name|invalid byte s|4,\xff',
		'7|name|text follows t|5,"e"f', '9|name|invalid byte s|7,\xe9',
		'12|name|quoted field i|9,"j'),
	'rejects lists them in order');
is( read_file(
		$node, "1\ta\\0\n2\tb\n",
		options => "format 'text'",
		query   => q{SELECT line, column_name FROM rownum.rejects('t')}),
	'1|name',
	'rejects names the column with an invalid escape');

$node->safe_psql(
	'postgres', q{
	CREATE DOMAIN positive AS numeric NOT NULL CHECK (VALUE > 0);
	CREATE TYPE mood AS ENUM ('ok');
	CREATE TYPE pair AS (a int, b positive);});
for (
	[ 'positive',   '1.5',        '-1', '', 'x' ],
	[ 'mood',       'ok',         'no' ],
	[ 'pair',       '(1,2)',      '(1,-2)', '(x,1)', '(' ],
	[ 'int[]',      '{1}',        '{x}' ],
	[ 'varchar(2)', 'ab',         'abc' ],
	[ 'date',       '2024-01-31', '2024-02-31', '03/04/2024' ],
	[ 'jsonb',      '[1]',        '[' ],)
{
	my ($type, $valid, @invalid) = @$_;
	is( read_file(
			$node, "id;v\n" . join('', map { "1;$_\n1;$valid\n" } @invalid),
			columns  => "v $type",
			options  => $ignore,
			settings => 'SET client_min_messages = warning;',
			query    => q{SELECT string_agg(v::text, ' ') FROM t}),
		join(' ', ($valid) x @invalid),
		"invalid values of type $type");
}

$node->safe_psql('postgres',
	"CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'");
$node->safe_psql('latin', 'CREATE EXTENSION rownum');
is( read_file(
		$node, "id,name\n1,é\n2,é€\n",
		database => 'latin',
		query    => q{SELECT line, record FROM rownum.rejects('t')}),
	'3|2,é\xe2\x82\xac',
	'a character that the database encoding cannot represent');

# Three rows in four are invalid.
my $path = write_file(
	"id,v\n" . join '', map { "$_,1\n$_,x\n$_,\xFF\n$_,-1\n" } 1 .. 10_000);
$node->safe_psql('postgres', define_table($path, 'id int, v positive', $ignore));
for my $workers (0, 3)
{
	my $settings = force_workers($workers) . 'SET rownum.chunk_size = 4096;';
	for my $source (
		't',
		'(SELECT DISTINCT ON (id) id FROM t) s',
		q{rownum.latest(NULL::t, 'id', 'v')})
	{
		my (undef, $rows, $notices) =
		  $node->psql('postgres', "$settings SELECT sum(id) FROM $source");
		is($rows, 50_005_000, "$source with $workers workers");
		is(join(' ', $notices =~ /(\d+) rows were skipped/g),
			30_000, 'one notice counts for all');
	}
}

like(
	read_file(
		$node, "id;v\n1;(1,2)\n2;(\n",
		columns  => 'v pair',
		options  => $ignore,
		settings => 'DROP FOREIGN TABLE t;' . force_workers(2)
		  . 'CREATE TABLE u AS SELECT generate_series(1, 1000) n;',
		query => 'SELECT v, (SELECT count(*) FROM u) FROM t'),
	qr/malformed record.*max_parallel_workers_per_gather/s,
	'a parallel query can start no subtransaction');

$path = write_file("id,v,left_out\n1,{secret,secret\n");
$node->safe_psql(
	'postgres', qq{
	DROP FOREIGN TABLE t;
	@{[ define_table($path, 'id int, v json') ]}
	CREATE FOREIGN TABLE mismatched (x int) SERVER rownum OPTIONS (filename '$path');
	CREATE VIEW through AS SELECT * FROM t;
	CREATE VIEW numbered AS SELECT *, row_number() OVER (ORDER BY id) FROM t;
	CREATE ROLE guest;
	GRANT SELECT (id) ON t TO guest;
	GRANT SELECT ON through, numbered, mismatched TO guest;});
for (
	[ 'through',             qr/could not read a value of column "v".*line 2/s ],
	[ 'numbered',            qr/could not read a value of column "v".*line 2/s ],
	[ 'mismatched',              qr/"x" is missing/ ],
	[ "rownum.rejects('t')", qr/must be owner/ ],
	[ "rownum.rejects('through')", qr/not a rownum foreign table/ ],)
{
	my ($source, $expected) = @$_;
	my (undef, undef, $error) =
	  $node->psql('postgres', "SET ROLE guest; SELECT * FROM $source");
	like($error, $expected, "the error of $source");
	unlike($error, qr/secret|left_out/, 'shows nothing of the file');
}

done_testing();
