# Lines above the header, and header lines among the rows
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use ReaderTest qw(start_node read_file);
use Test::More;

my $node     = start_node('header_lines');
my $bom      = "\xEF\xBB\xBF";
my $texts    = 'id text, name text';
my $optional = "id int OPTIONS (optional 'true'), name text OPTIONS (optional 'true')";
my $discount = "id int, usd int OPTIONS (column_name 'Discount (\$)')";
my $ignore   = "on_error 'ignore'";

# Each file has the rows (1,a) and (2,b).
for (
	[ 'a title of the wrong type', "Orders,2024\nid,name\n1,a\n2,b\n" ],
	[ 'one non-empty field', "7,\nid,name\n1,a\n2,b\n" ],
	[ 'labels', "Account:,12\nPeriod: May,x\nid,name\n1,a\n2,b\n", $texts ],
	[ 'a title that names a column', "Name\nExported\n\nid;name\n1;a\n2;b\n", $optional ],
	[ 'and is as wide as the table', "Export,Name\nid,name\n1,a\n2,b\n", $optional ],
	[ 'skip_lines above a skipped header', "Title\n\nx,y\n1,a\n2,b\n", $texts, "header 'skip', skip_lines '2'" ],
	[ 'a skipped header with one name', ",value\n1,a\n2,b\n", $texts, "header 'skip'" ],
	[ 'a skipped header of labels', "Id:,Name:\n1,a\n2,b\n", $texts, "header 'skip'" ],
	[ 'a repeat right after a wider header', "id,name,x\nID,Name,X\n1,a,\n2,b,\n", $texts ],
	[ 'skip_lines', qq{0,"x\r\n\r\xFF\nid,name\n1,a\n2,b\n}, undef, "skip_lines '3'" ],
	[ 'skip_lines, by position', "${bom}x\n\n1,a\n2,b", undef, "header 'false', skip_lines '2'" ],
	[ 'skip_lines, many', "0,x\n" x 3000 . "id,name\n1,a\n2,b\n", undef, "skip_lines '3000'" ],
	[ 'skip_lines counts sep=', "sep=:\n0:x\nid:name\n1:a\n2:b\n", undef, "skip_lines '2'" ],
	[ 'skip_lines in a stream', "\xE9\nid,name\n1,a\n2,b\n", undef, "skip_lines '1', encoding 'LATIN1'" ],
	[ 'later headers', qq{id,name\nID,Name\n1,a\n"id","name"\n$bom"Id", NAME:\n2,b\n_id,name}, $texts ],
	[ 'later headers, by position', "x,y z\n1,a\nX,Y_Z\n2,b\n", $texts, "header 'skip'" ],
	[ 'later headers, unnamed field', qq{,id,name\n0,1,a\n"",ID,NAME\n1,2,b\n}, $texts ],
	[ 'later headers, not ASCII', "€,id,name\n0,1,a\n\xC2\xA0€,ID,NAME\n1,2,b\n", $texts ],)
{
	my ($name, $bytes, $columns, $options) = @$_;
	is(read_file($node, $bytes, columns => $columns, options => $options),
		'(1,a) (2,b)', $name);
}

for (
	[ 'skip_lines past the end', "id,name\n1,a", undef, "skip_lines '9'", '' ],
	[ 'a title that names the only column', "Name\nname;x\na;1\n", 'name text', undef, '(a)' ],
	[ 'a label that names it', "Name:,Acme\nDate:,May\nx,name\n1,a\n", 'name text', undef, '(a)' ],
	[ 'a padded title that names it', "Name,\nx,name\n1,a\n", 'name text', undef, '(a)' ],
	[ 'a quoted byte-order mark', qq{1\n"${bom}2"\n}, 'id text', "header 'false'", "(1) (${bom}2)" ],
	[ 'names in some fields', "id,name\nid,x\nx,name\nid,id\n", $texts, undef, '(id,x) (x,name) (id,id)' ],
	[ 'a header after near misses', "id,name\nidx,a\na,named\nID,NAME\nb,c\n", $texts, undef, '(idx,a) (a,named) (b,c)' ],
	[ 'numbers for names', "0,1\n1,0\n0,-1\n", '"0" int, "1" int', undef, '(1,0) (0,-1)' ],
	[ 'a quoted name in one column', qq{v\n"v"\n}, 'v text', undef, '(v)' ],
	[ 'symbols that agree', "id,Discount (%),DISCOUNT \$\n1,50,5\n", $discount, undef, '(1,5)' ],
	[ 'delimited blank rows', "id,name\n\n,\n1,a\n", undef, "keep_blank_rows 'delimited'", '(,) (1,a)' ],
	[ 'a quoted \N', qq{id\tname\n"\\N"\ta\\N\n}, $texts, undef, '("\\\\N","a\\\\N")' ],
	[ '\N and commas', "id,name\n1,\\N\n", undef, undef, '(1,"\\\\N")' ],
	[ '\N and format', "id\tname\n1\t\\N\n", undef, "format 'csv'", '(1,"\\\\N")' ],
	[ '\N and null', "id\tname\n1\t\\N\n", undef, "null '\\N'", '(1,)' ],
	[ "\\N and a column's null", "id\tname\n\\N\ta\n", "id int OPTIONS (null '\\N'), name text", undef, '(,a)' ],)
{
	my ($name, $bytes, $columns, $options, $rows) = @$_;
	is(read_file($node, $bytes, columns => $columns, options => $options),
		$rows, $name);
}

my $row_above = qr/22P04.*could be a row.*"skip_lines" to '2'/s;
my $different = qr/22P04.*different column order or symbols.*line 3$/s;
my $text_null = qr/22025.*"format".*"null".*line 3, column "name"/s;
for (
	[ 'a row above the header', "Title\n1,a\nid,name\n2,b\n", qr/$row_above.*line 2$/s ],
	[ 'a sorted file', "1,a\n2,b\nid,name\n", qr/$row_above.*line 1$/s, undef, $ignore ],
	[ 'a row whose date needs date_order', "\n1,03/04/2024\nid,day\n", $row_above, 'id int, day date' ],
	[ 'a time is no label', "\n10:30,a\nid,name\n", $row_above, $texts ],
	[ 'a value above one column', "\na\nv\nb\n", $row_above, 'v text' ],
	[ 'rows of a narrower header', "id,name\n1,a\nid,name,x\n2,b,3\n", $row_above, 'id int, name text, x int' ],
	[ 'and an optional column', "id,name\n1,a\nid,name,x\n2,b,3\n", $row_above, "$optional, x int OPTIONS (optional 'true')" ],
	[ 'two possible headers', "Export,Name\n\nname,x\na,1\n", qr/line 1 or line 3.*"skip_lines" to '2'/s, 'name text' ],
	[ 'a title above a skipped header', "Title\n\nx,y\n1,a\n", qr/could be a title.*"skip_lines" to '2'/s, $texts, "header 'skip'" ],
	[ 'a padded title above it', "Title,\nx,y\n1,a\n", qr/could be a title.*"skip_lines" to '1'/s, $texts, "header 'skip'" ],
	[ 'a later byte-order mark', "${bom}1,a\n${bom}2,b\n", qr/byte-order mark.*line 2$/s, $texts, "header 'false'" ],
	[ 'a reordered header', "id,name\n1,a\nName,ID\nb,2\n", $different, $texts ],
	[ 'which on_error does not skip', "id,name\n1,a\nname,id\nb,2\n", $different, $texts, $ignore ],
	[ 'a later header with other symbols', "id,Discount (\$)\n1,5\nid,Discount (%)\n", $different, $discount ],
	[ 'other symbols', "id,Discount (%)\n1,50\n", qr/"usd" is missing/, $discount ],
	[ 'a name in one column', "v\na\nV\n", qr/repeats the header.*line 3$/s, 'v text' ],
	[ 'a row equal to a numeric header', "0,1\n2,3\n0,1\n", qr/repeats the header.*line 3$/s, '"0" int, "1" int' ],
	[ '\N in a tab-delimited file', "id\tname\r\n1\ta\r\n2\t\\N\r\n", $text_null ],
	[ 'which on_error does not skip', "id\tname\n1\ta\n2\t\\N", $text_null, undef, $ignore ],)
{
	my ($name, $bytes, $error, $columns, $options) = @$_;
	like(
		read_file(
			$node, $bytes,
			columns => $columns,
			options => $options,
			query   => 'SELECT count(*) FROM t'),
		$error, $name);
}

# The expression in the hint for GMT+02:00 reads the offset as east.
for my $time (
	'2024-02-01 16:00:00 GMT+02:00',
	'2024-02-01 16:00 UTC+2',
	'Thu Feb 01 2024 09:00:00 GMT-0500 (Eastern Standard Time)')
{
	my $bytes = "value\n$time\n";
	my ($expression) = read_file($node, $bytes, columns => 'value timestamptz')
	  =~ /(regexp_replace.*::timestamptz)/;
	is( read_file(
			$node, $bytes,
			columns => 'value text',
			query   => "SELECT $expression = '2024-02-01 14:00Z' FROM t"),
		't', "the remedy for $time");
}

done_testing();
