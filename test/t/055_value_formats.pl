# Zero fractions, formats of signs and times, and ignored input errors
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use ReaderTest qw(start_node write_file);
use Test::More;

my $node = start_node('value_formats');

# Returns the rows of a one-column table of these values, or its messages.
sub read_values
{
	my ($column, $values, $options) = @_;
	my $path = write_file(join '', map { "$_\n" } 'v', split /\|/, $values);
	$options = $options ? ", $options" : '';
	my (undef, $rows, $messages) = $node->psql(
		'postgres', qq{
		BEGIN; SET DateStyle = ISO; SET client_min_messages = warning;
		CREATE FOREIGN TABLE t (v $column) SERVER rownum
			OPTIONS (filename '$path', delimiter ';'$options);
		SELECT string_agg(v::text, '|') FROM t});
	return $messages || $rows;
}

# A text this long takes the slow path.
my $zeros = '0' x 70;
my $parentheses = q{numeric OPTIONS (negative_format 'parentheses')};
my $dotted = q{timestamp OPTIONS (time_separator '.')};

for my $type (qw(smallint integer bigint))
{
	is( read_values($type, "4.0|-4.00| +7.0 |0.000|1234.000|4.$zeros"),
		'4|-4|7|0|1234|4', "$type accepts a zero fraction");
}
is( read_values('integer', '1.234,0|4,000', q{decimal ',', thousands '.'}),
	'1234|4', 'a zero fraction follows the separators');
is( read_values($parentheses, "(4.50)|-1|2|(${zeros}3)"),
	'-4.50|-1|2|-3', 'parentheses are a sign');
is( read_values($dotted, '2024-03-28 17.05.44|Thu 28 Mar 2024 17.05.44'),
	'2024-03-28 17:05:44|2024-03-28 17:05:44',
	'dots separate a time');

for my $case (
	(map { [ 'integer', $_, qr/integer: "\Q$_\E"/ ] } qw(4.5 4.01 4. .0 4.0.0)),
	[ 'integer', '1.000', qr/decimals or thousands/ ],
	[ 'smallint', '40000.0', qr/out of range/ ],
	(map { [ $parentheses, $_, qr/numeric: "\Q$_\E"/ ] } '(-4)', '()', '4-'),
	[ 'numeric', '(4)', qr/invalid input syntax/ ],
	[ q{text OPTIONS (negative_format 'parentheses')}, '4', qr/not apply/ ],
	[ q{date OPTIONS (time_separator '.')}, '2024-03-28', qr/not apply/ ])
{
	my ($column, $value, $expected) = @$case;
	like(read_values($column, $value), $expected, "$column rejects $value");
}

is( read_values('regclass', 'pg_class|missing|a.b.c|no.schema|pg_proc',
		q{on_error 'ignore'}),
	'pg_class|pg_proc',
	'ignores the errors of regclass');

# The input function of this type raises the SQLSTATE that its value names.
$node->safe_psql(
	'postgres', q{
	CREATE FUNCTION raise_sqlstate(code text) RETURNS boolean LANGUAGE plpgsql AS
		$$BEGIN IF code <> 'ok' THEN RAISE 'raised %', code USING ERRCODE = code; END IF;
		RETURN true; END$$;
	CREATE DOMAIN raising AS text CHECK (raise_sqlstate(VALUE))});
is( read_values('raising[]', '{P0001}|{ok}|{XX000}|{42704}', q{on_error 'ignore'}),
	'{ok}', 'ignores any SQLSTATE of an invalid value');
for my $sqlstate (qw(57014 53200 58030 40P01 55P03 54001 42501 XX001))
{
	like(
		read_values('raising[]', "{ok}|{$sqlstate}", q{on_error 'ignore'}),
		qr/ERROR: +raised $sqlstate/,
		"does not ignore $sqlstate");
}

done_testing();
