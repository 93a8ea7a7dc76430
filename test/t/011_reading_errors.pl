# An invalid file raises an error with the location and a remedy.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use ReaderTest qw(start_node write_file define_table read_file);
use Test::More;

my $node = start_node('errors');

# Rows after this start on line 5.
my $prefix = qq{id,name\r\n1,"two\nlines"\r\r};

# These are found even where no column is read.
my @invalid_rows = (
	[ 'too few fields', "2\n3,c\n", qr/22P04.*1 field instead of 2.*line 5, column "name"/s ],
	[ 'too many fields', "2,b,\n", qr/22P04.*3 fields instead of 2.*"delimiter".*line 5$/s ],
	[ 'unclosed quote', qq{"2\n","b\n3,c\n}, qr/22P04.*not closed.*line 6, column "name"/s ],
	[ 'text after a quote', qq{2,"b\\"c"\n}, qr/22P04.*"escape".*line 5, column "name"/s ],
	[ 'quote closed by the next', qq{2,"b\n3,"c"\n}, qr/closes on line 6.*line 5, column "name"/s ],
	[ 'Latin-1', qq{2,"a\ncaf\xE9"\n}, qr/22021.*0xe9.*line 6, column "name"/s ],
	[ 'truncated character', "2,\xE2\x82", qr/22021.*0xe2.*line 5, column "name"/s ],
	[ 'zero byte', "2\0,b\n", qr/22021.*0x00.*line 5, column "id"/s ],
	[ 'over the field limit', ',' x 400_000, qr/54011.*more than 32768 fields.*line 5$/s ],
);
for (@invalid_rows)
{
	my ($name, $rows, $error) = @$_;
	like(read_file($node, $prefix . $rows, query => 'SELECT count(*) FROM t'),
		$error, $name);
}

like(
	read_file($node, "${prefix}x,b\n"),
	qr/22P02.*"x".*file "[^"]*\.csv", line 5, column "id"/s,
	'invalid value');
like(
	read_file($node, "1,a,\n2,b,c\n", options => "header 'false'"),
	qr/3 fields instead of 2.*line 2$/s,
	'a value in the empty last column');

my @several = (
	[ "1,1,1\n1,1,z\n1,y,1\nx,1,1\n1\n", qr/"z".*line 3, column "c"/s ],
	[ "1,1,1\n1,y,z\nx,1,1\n",           qr/"y".*line 3, column "b"/s ],
	[ "1,1,1\n1\nx,1,1\n",               qr/1 field.*line 3/s ],
	[ "1,1,z\n1,\xFF,1\n",               qr/"z".*line 2/s ],);
for (@several)
{
	my ($rows, $error) = @$_;
	like(read_file($node, "a,b,c\n$rows", columns => 'a int, b int, c int'),
		$error, 'the first of several invalid rows');
}

my @invalid_headers = (
	[ 'missing column', "\nid;title\n", qr/HV005.*"name" is missing.*id;title.*line 2$/s ],
	[ 'no header', "1,a\n", qr/"id" is missing.*"header"/s ],
	[ 'other delimiter', "id:name\n", qr/"id" is missing.*"delimiter"/s ],
	[ 'repeated name', "id,name,name\n", qr/42702.*"name" matches more/ ],
	[ 'two normalized names', "id,Name,NAME\n", qr/42702.*"name" matches more/ ],
	[ 'unclosed quote in the header', qq{"id,name\n}, qr/not closed.*line 1$/s ],
	[ 'Latin-1 header', "id,name,\xE9\n", qr/22021.*line 1$/s ],
	[ 'UTF-16', "i\0d\0", qr/is UTF-16 text with no byte-order mark/ ],
	[ 'workbook', "PK\x03\x04\x14\0", qr/\.xlsx/ ],
	[ 'Parquet', "PAR1\x15\x04", qr/Parquet/ ],);
like(read_file($node, $_->[1]), $_->[2], $_->[0]) for @invalid_headers;

my @small = (
	settings => q{SET rownum.max_record_size = '1kB';},
	query    => 'SELECT max(length(name)) FROM t');
my $too_long = qr/54000.*longer than 1 kB.*max_record_size.*line 5$/s;
is(read_file($node, "${prefix}2," . 'x' x 1021 . "\n3,c\n", @small),
	1021, 'a record of the maximum size');
like(read_file($node, "${prefix}2," . 'x' x 1022 . "\n3,c\n", @small),
	$too_long, 'a record one byte longer');
like(read_file($node, qq{${prefix}2,"} . "3,c\n" x 100_000, @small),
	$too_long, 'a long unclosed quote');
like(read_file($node, qq{${prefix}2,"} . "3,c\n" x 1000, @small),
	$too_long, 'a long unclosed quote in a small file');

# Runs a shell command on the file while a cursor has read part of it.
sub read_during_change
{
	my ($command) = @_;
	my $path = write_file("id\n" . "1\n" x 1000);
	my (undef, $rows, $error) = $node->psql(
		'postgres', qq{
		BEGIN;
		SET rownum.chunk_size = 100;
		@{[ define_table($path, 'id int') ]}
		DECLARE c CURSOR FOR SELECT * FROM t;
		SAVEPOINT s;
		FETCH 1 FROM c;
		ROLLBACK TO s;
		\\! f='$path'; $command
		FETCH ALL FROM c;});
	return $error || $rows;
}

my $original = join "\n", (1) x 1000;
my $changed  = qr/changed while it was being read/;
is(read_during_change(':'), $original, 'a cursor outlives a subtransaction');
is(read_during_change('rm "$f"'), $original, 'file removed');
is(read_during_change('tr 1 2 <"$f" >"$f.new"; mv "$f.new" "$f"'),
	$original, 'file replaced');
like(read_during_change(': >"$f"'), $changed, 'file truncated');
like(read_during_change('tr 1 2 <"$f" >"$f.new"; cat "$f.new" >"$f"'),
	$changed, 'file rewritten');

SKIP:
{
	skip 'open files cannot be listed', 1 unless -d '/proc/self/fd';
	my $table = define_table(write_file("id\nx\n"), 'id int');
	is( $node->safe_psql(
			'postgres', qq{
			$table
			DO 'BEGIN FOR i IN 1..200 LOOP
				BEGIN PERFORM sum(id) FROM t;
				EXCEPTION WHEN invalid_text_representation THEN END;
			END LOOP; END';
			SELECT count(*) < 100 FROM pg_ls_dir('/proc/self/fd');}),
		't',
		'errors leave no file open');
}

done_testing();
