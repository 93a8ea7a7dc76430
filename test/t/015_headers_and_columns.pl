# Header search, column binding, and the options for NULL and blank rows
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use Cwd        qw(abs_path);
use File::Path qw(make_path);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node define_table read_file);
use Test::More;

my $node = start_node('columns');
my $bom  = "\xEF\xBB\xBF";

like(read_file($node, join(',', 'id', 'name', 3 .. 32_769) . "\n", chunk_sizes => [ 4096, 262_144 ]),
	qr/more than 32768 fields.*line 1$/s, 'a header with too many fields');
is(read_file($node, join(',', 1 .. 40_000) . "\nid;name\n1;a\n", chunk_sizes => [262_144]), '(1,a)', 'a note with as many');

for (
	[ 'titles',        "Orders, 2024\nby id\n\nid;name\n1;a\n2;b\n" ],
	[ 'malformed title', qq{"Orders" of caf\xE9\nid,name\n1,a\n2,b\n} ],
	[ '99 titles',     "x\n" x 99 . "id,name\n1,a\n2,b\n" ],
	[ 'sep=',          "${bom}sep=:\r\nid:name\r\n1:a\r\n2:b\r\n" ],
	[ 'sep= by position', "sep=,\nx,y\n1,a\n2,b\n", "header 'skip'" ],
	[ 'concatenated files',     "id,name\n1,a\nid,name\r\n2,b\nid,name" ],
	[ 'concatenated byte-order marks',     qq{$bom"id",name\n1,a\n$bom"id",name\n2,b\n} ],
	[ 'concatenated, by position', "x,y\n1,a\nx,y\n2,b\n",  "header 'skip'" ],
	[ 'trim', "id,name\n 1 ,\ta \n2,b  \r\n", "trim 'true'" ],)
{
	my ($name, $bytes, $options) = @$_;
	is(read_file($node, $bytes, options => $options), '(1,a) (2,b)', $name);
}

my $long = 'x' x 70;
for (
	[
		'column_name', "A,%,,b,\n1,2,3,4,\n",
		"x int OPTIONS (column_name 'B'), y int OPTIONS (column_name '%'),
		 z int OPTIONS (column_name '')", '(4,2,3)'
	],
	[
		'long names', "${long}1,${long}2\n1,2\n",
		"b int OPTIONS (column_name '${long}2'),
		 a int OPTIONS (column_name '${long}1')", '(2,1)'
	],
	[
		'repeated names', "v,V,v\n1,2,3\n",
		"v int, w int OPTIONS (column_name 'v'),
		 x int OPTIONS (column_name 'V')", '(1,3,2)'
	],
	[
		'all optional', "Title\nb\n1\n",
		"a int OPTIONS (optional 'true'), b int OPTIONS (optional 'true')",
		'(,1)'
	],
	[
		'line', qq{Title: t\nv\n"a\nb"\n\nc\n},
		"_line bigint, n bigint OPTIONS (metadata 'line')", undef
	],)
{
	my ($name, $bytes, $columns, $rows) = @$_;
	$columns .= ', v text' unless defined $rows;
	is(read_file($node, $bytes, columns => $columns),
		$rows // qq{(3,3,"a\nb") (6,6,c)}, $name);
}

for (
	[ "x\n" x 100 . "id,name\n", undef, qr/"id" is missing.*100 lines/s ],
	[ "Title\nid,x\n1,a\n", undef, qr/"name" is missing.*"optional".*line 2$/s ],
	[ "id,name,\xE9\n1,a,b\n", undef, qr/22021.*line 1$/s ],
	[ "a\n1\n", "b int OPTIONS (optional 'true')", qr/"b" is missing/ ],
	[ "v\n1\n", "v int, w int OPTIONS (column_name 'v')", qr/"w" is missing/ ],
	[ "v\na\nv\n", 'v text', qr/repeats the header.*line 3$/s ],)
{
	my ($bytes, $columns, $error) = @$_;
	like(read_file($node, $bytes, columns => $columns), $error, "$error");
}
like(
	read_file($node, 'id,name,' . 'x' x 2**20, chunk_sizes => [262_144]),
	qr/54000.*header is longer than 1024 kB/,
	'the limit on a header');

for (
	[ "null 'NA'",                        '[null, "", null, "NA", " NA"]' ],
	[ "null 'NA', force_null 'true'",     '[null, null, null, null, " NA"]' ],
	[ "force_null 'true'",                '[null, null, "NA", "NA", " NA"]' ],
	[ "force_not_null 'true'",            '["", "", "NA", "NA", " NA"]' ],
	[ "force_null 'on', force_not_null 'on'", '["", null, "NA", "NA", " NA"]' ],
	[ "null 'NA'", '[null, "", null, "NA", null]', "trim 'true'" ],)
{
	my ($column, $values, $options) = @$_;
	is( read_file(
			$node, qq{id,v\n1,\n2,""\n3,NA\n4,"NA"\n5, NA\n},
			columns => "v text OPTIONS ($column)",
			options => $options,
			query   => 'SELECT json_agg(v) FROM t'),
		$values, $column);
}

is( read_file(
		$node, "id,name\n\n1,a\n,\n \n,,,\n2,b\n",
		options => "keep_blank_rows 'true'"),
	'(,) (1,a) (,) (,) (,) (2,b)',
	'blank rows are kept');
is( read_file(
		$node, "\n \na\n\n",
		columns => 'v text',
		options => "keep_blank_rows 'true', header 'false'"),
	'() (" ") (a) ()',
	'one column, as COPY writes it');

my $directory = abs_path(PostgreSQL::Test::Utils::tempdir);
make_path("$directory/n=1", "$directory/n=__HIVE_DEFAULT_PARTITION__");
append_to_file("$directory/n=1/a.csv", "id,at,n,tier\n1,1,9,\n");
append_to_file("$directory/n=__HIVE_DEFAULT_PARTITION__/b.csv", "at;id\n1;2\n1;3\n");
$node->safe_psql(
	'postgres',
	define_table(
		$directory,
		"id int, at int, n int, tier text OPTIONS (optional 'true'), _file text"));
is( $node->safe_psql('postgres', 'SELECT id, n, right(_file, 5) FROM t'),
	"1|1|a.csv\n2||b.csv\n3||b.csv",
	'directories and paths fill columns');
is( $node->safe_psql(
		'postgres', q{
		CREATE TABLE target AS SELECT id, 0 AS at, 'old' AS tier FROM generate_series(1, 2) id;
		SELECT * FROM rownum.merged(NULL::target, 't', 'id', 'at');}),
	"1|1|\n2|1|old\n3|1|",
	"a column missing from the latest row's file keeps its value");

done_testing();
