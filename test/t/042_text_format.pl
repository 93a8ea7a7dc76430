# format 'text' returns the rows that COPY does.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use RandomFile qw(choose_one);
use ReaderTest qw(start_node write_file define_table read_file force_workers);
use Test::More;

my $node = start_node('text_format');
my $text = "format 'text'";

srand($ENV{ROWNUM_TEST_SEED} // 1);

sub generate_field
{
	my ($delimiter, $null) = @_;
	my @tokens = (
		'a', 'N', '.', ' ', '"', 'é', 'x' x 61, '\\\\', '\\\\' x 33, '\N', '\n', '\r', '\t',
		'\b', '\f', '\v', '\q', '\é', '\xg', '\x41', '\x7', '\7', '\101', '\1018', '\501',
		'\303\251', '\xC3\xa9', "\\$delimiter", "\\\n", "\\\r");

	return $null if rand() < 0.1;
	return join '', map { choose_one(@tokens) } 1 .. rand 5;
}

for my $case (1 .. $ENV{ROWNUM_TEST_TABLES} // 12)
{
	my $delimiter = choose_one("\t", "\t", ',', '|');
	my $null      = choose_one('\N', '\N', '', 'NULL');
	my $newline   = ("\n", "\r\n", "\r")[ $case % 3 ];
	my @names     = map { "c$_" } 0 .. $case % 4;
	my $header    = choose_one('true', 'false');
	my @lines     = map {
		join $delimiter, map { generate_field($delimiter, $null) } @names
	} 1 .. 600;

	unshift @lines, join $delimiter, @names if $header eq 'true';
	my $path = write_file(
		join($newline, @lines) . choose_one('', $newline, "$newline\\.$newline"));
	my $columns = join ', ', map { "$_ text" } @names;
	my $options = "$text, delimiter '$delimiter', null '$null', header '$header'";
	my $row     = 'ROW(' . join(', ', @names) . ')::text';
	my $digest  = "SELECT count(*), md5(string_agg($row, ' ' ORDER BY _line))";
	my $script  = "BEGIN; CREATE TABLE copied ($columns, _line serial);
		COPY copied (@{[ join ', ', @names ]}) FROM '$path' ($options);
		$digest FROM copied;" . define_table($path, "$columns, _line bigint", $options);

	$script .= force_workers($_->[0]) . "SET rownum.chunk_size = $_->[1]; $digest FROM t;"
	  for [ 0, 1 ], [ 0, 262_144 ], [ 1, 7 ], [ 3, 64 + int rand 500 ];
	my ($expected, @actual) = split /\n/, $node->safe_psql('postgres', $script);
	is_deeply(\@actual, [ ($expected) x 4 ], "random file $case");
}

for (
	[ 'defaults', qq{1\t\\N\n2\t\n3\t"a"\n}, qq{(1,) (2,"") (3,"""a""")} ],
	[ 'an empty line is a row', "\n \nsep=;\n", '("") (" ") (sep=;)', 'v text' ],
	[ 'so are bare delimiters', "\t\n", '("","")', 'a text, b text' ],
	[ 'unless they are skipped', "\n1\ta\n\n", '(1,a)', undef, "keep_blank_rows 'false'" ],
	[ 'a final backslash', "1\ta\\", '(1,a)' ],
	[ 'a header by name', "name\tid\n\\N\t1\n", '(1,)', undef, "header 'true'" ],
	[ 'an empty header', "\na\n", '(a)', 'v text', "header 'skip'" ],
	[ 'skip_lines', "\\.\nx\\\n1\ta\n", '(1,a)', undef, "skip_lines '2'" ],
	[ 'another encoding', "1\t\xE9\\303\\251\n", '(1,éé)', undef, "encoding 'LATIN1'" ],
	[ 'only the marker', "\\.\n", '' ],
	[ 'instead of a header', "\\.\n", '', undef, "header 'true'" ],
	[ 'or of one to skip', "\\.\n", '', undef, "header 'skip'" ],
	[ 'white space after the marker', "1\ta\n\\.\n\n \n", '(1,a)' ],)
{
	my ($name, $bytes, $rows, $columns, $options) = @$_;
	is( read_file(
			$node, $bytes,
			columns => $columns,
			options => join(', ', $text, $options // ())),
		$rows, $name);
}

for (
	[ 'rows after the marker', "\\.\n\n2\tb\n", qr/^\(1,a\)WARNING.*end-of-data.*line 2$/m ],
	[ 'an empty line', "\n", qr/22P04.*1 field instead of 2.*line 2/s ],
	[ 'a final delimiter', "2\tb\t\n", qr/22P04.*3 fields instead of 2.*line 2/s ],
	[ 'a stray marker', "2\tb\\.c\n", qr/22P04.*not alone.*line 2, column "name"/s ],
	[ 'an unescaped CR', "2\tb\r\n", qr/22P04.*different newline.*line 2/s ],
	[ 'a zero byte', "2\t\\0\n", qr/22021.*line 2, column "name"/s ],
	[ 'half a character', "2\ta\\\nb\n\\xC3\tb\n", qr/22021.*line 4, column "id"/s ],)
{
	my ($name, $bytes, $message) = @$_;
	like(read_file($node, "1\ta\n$bytes", options => $text), $message, $name);
}

like(
	read_file($node, "1\t\\0\n2\t\\.\n3\tc\n4\t\\377\n", options => "$text, on_error 'ignore'"),
	qr/^\(3,c\)NOTICE.*\b3\b/s,
	'on_error skips invalid escapes');

my $path = write_file("1\n" x 5000 . "\\.\n" . "2\n" x 5000);
my (undef, $sum) = $node->psql('postgres',
	    'BEGIN; SET rownum.chunk_size = 64;'
	  . force_workers(3)
	  . define_table($path, 'id int', $text)
	  . 'SELECT sum(id) FROM t');
is($sum, 5000, 'the marker stops every worker');

$node->safe_psql('postgres', "CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'");
$node->safe_psql('latin',    'CREATE EXTENSION rownum');
is(read_file($node, "1\té\\351\n", options => $text, database => 'latin'),
	'(1,éé)', "an escape's byte is in the database encoding");

done_testing();
