# Common variations of CSV return the same rows as the canonical file.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use ReaderTest qw(start_node read_file);
use Test::More;

my $node = start_node('rules');

my @same_rows = (
	[ 'clean',             "id,name\n1,a\n2,b\n" ],
	[ 'CRLF',              "id,name\r\n1,a\r\n2,b\r\n" ],
	[ 'CR',                "id,name\r1,a\r2,b\r" ],
	[ 'mixed newlines',   "id,name\r1,a\r\n2,b\n" ],
	[ 'no final newline', "id,name\n1,a\n2,b" ],
	[ 'byte-order mark',   "\xEF\xBB\xBF\"id\",name\n1,a\n2,b\n" ],
	[ 'blank lines',       "\n \nid,name\n\n1,a\r\n\r\n \t \n2,b\n\n  " ],
	[ 'bare delimiters',   ";\nid;name\n;\r\n1;a\n;;;\n2;b\n;" ],
	[ 'empty last column', "id,name,\n1,a,\n2,b,\n" ],
	[ 'all quoted',        qq{"id";"name"\r\n"1";"a"\r\n"2";"b"} ],
	[ 'tabs',              "id\tname\n1\ta\n2\tb\n" ],
	[ 'pipes',              "id|name\n1|a\n2|b\n" ],
	[ 'other columns',     "x,name,x,id\n,a,,1\n,b,,2\n" ],
	[ 'normalized names',       " ID ,Name:\xC2\xA0\n1,a\n2,b\n" ],
	[ 'exact name first',  "ID,id,name\n8,1,a\n9,2,b\n" ],
	[ 'comma in a name',   "id;x, y;name\n1;;a\n2;;b\n" ],
	[ 'spaces after commas', qq{id, "x,y", name\n1, , a\n, , \n2, ",", "b"\n} ],
	[ 'given delimiter', "id:name\n1:a\n2:b\n",   "delimiter ':'" ],
	[ 'given quote',     "id,name\n1,'a'\n2,b\n", "quote ''''" ],
	[ 'header match',    "name,id\na,1\nb,2\n",   "header 'match'" ],
	[ 'header skip',     "\nx,y\n1,a\n2,b\n",     "header 'skip'" ],
	[ 'nameless header', ",\n1,a\n2,b\n",         "header 'skip'" ],
	[ 'no header',       "\xEF\xBB\xBF1,a\n2,b\n", "header 'false'" ],
	[ 'no header, empty last column', "\n1,a,\r\n2,b,", "header 'false'" ],);
for (@same_rows)
{
	my ($name, $bytes, $options) = @$_;
	is(read_file($node, $bytes, options => $options), '(1,a) (2,b)', $name);
}

for my $bytes ('', "\xEF\xBB\xBF", "\n\n", 'id,name', "id,name\r\n")
{
	is(read_file($node, $bytes, query => 'SELECT count(*) FROM t'),
		0, 'no rows in ' . length($bytes) . ' bytes');
}

sub read_name_column
{
	my ($rows, @with) = @_;
	return read_file(
		$node, "id,name\n$rows",
		query => 'SELECT json_agg(name) FROM t',
		@with);
}

is( read_name_column(qq{1,\n2,""\n3, \n4,\\.\n5," a\r\n,b "\n6,"""x"""\n}),
	q{[null, "", " ", "\\\\.", " a\r\n,b ", "\"x\""]},
	'text keeps its bytes');
is( read_name_column(qq{1,3" pipe\n2,x\n3,5"\n4, "y"\n}),
	q{["3\" pipe", "x", "5\"", " \"y\""]},
	'a quote opens only at the start of a field');
is( read_name_column(qq{1,NA\n2,"NA"\n3,\n4,NB\n}, options => "null 'NA'"),
	q{[null, "NA", "", "NB"]},
	'NULL marker');
is( read_name_column(qq{1,"a\\"b"\n2,"c\\\\"\n3,d\\\n}, options => "escape '\\'"),
	q{["a\"b", "c\\\\", "d\\\\"]}, 'escape');
is(read_name_column("1,Søren\n2,€😀\n"), '["Søren", "€😀"]', 'UTF-8');

is( read_file($node, qq{v\n a\n\n \n""\nb;c\n}, columns => 'v text'),
	'(" a") ("") (b;c)',
	'one column');
is(read_file($node, "v;\na;\n", columns => 'v text'),
	'(a)', 'one column and an empty one');
is( read_file(
		$node, "Unit Price (\$),First-name\n1,a\n",
		columns => 'first_name text, unit_price int'),
	'(a,1)',
	'punctuation in names');
is( read_file($node, "A,A\n1,2\n", columns => 'a int, "a " int'),
	'(1,2)', 'columns take a repeated name in order');
is( read_file($node, 'x' x 70 . "\n1\n", columns => 'x' x 63 . ' int'),
	'(1)', 'a name that PostgreSQL truncates');
is( read_file(
		$node, "id,name\nx,a\n", query => 'SELECT name FROM t'),
	'a',
	'a column that is not needed is not converted');
is( read_file(
		$node, qq{id,name\n1,"} . qq{ab""\n} x 200_000 . qq{"\n2,c\n},
		query       => q{SELECT string_agg(length(name)::text, ' ') FROM t},
		chunk_sizes => [ 100, 262_144 ]),
	'800000 1',
	'a record longer than a chunk');

$node->safe_psql('postgres',
	"CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'");
$node->safe_psql('latin', 'CREATE EXTENSION rownum');
is( read_file(
		$node, "id,né\n1,Søren\n2,ø\n",
		database => 'latin',
		columns  => 'id int, né varchar(5)',
		options  => "null 'ø'"),
	'(1,Søren) (2,)',
	"text is converted to the database's encoding");
like(
	read_file($node, "id,name\n1,é\n2,€\n", database => 'latin'),
	qr/22P05.*line 3, column "name"/s,
	'a character that the database encoding cannot represent');

done_testing();
