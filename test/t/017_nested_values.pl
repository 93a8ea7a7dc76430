# Conversion rules inside container types and domains, and recovery from
# invalid values
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use ReaderTest qw(start_node read_file write_file);
use Test::More;

my $node = start_node('nested_values');

$node->safe_psql(
	'postgres', q{
	CREATE DOMAIN day AS date;
	CREATE TYPE stay AS (note text, gone int, nights day[], at timestamp);
	ALTER TYPE stay DROP ATTRIBUTE gone});

sub read_value
{
	my ($type, $text, $options) = @_;
	return read_file(
		$node, "v\n" . ($text =~ s/"/""/gr =~ s/^|$/"/gr) . "\n",
		columns     => "v $type",
		options     => $options,
		query       => 'SELECT v FROM t',
		settings    => q{SET DateStyle = 'ISO, YMD'; SET TimeZone = 'Asia/Tokyo';},
		chunk_sizes => [64]);
}

for my $case (
	[ 'date[]',         '{03/04/24}' ],
	[ 'date[]',         '[0:1][1:1]={{NULL}, { "03/04/2024" }}' ],
	[ 'daterange',      '(,03/04/24)' ],
	[ 'datemultirange', '{empty, [2001-01-01,2001-01-05), [03/04/24,)}' ],
	[ 'tstzrange[]',    '{"[\"03/04/24 10:00\",)"}' ],
	[ 'stay',           '("a"",)","{2024-01-01,03/04/24}",)' ])
{
	like(read_value(@$case), qr/22007.*"date_order"/s, "@$case needs an order");
	like(read_value(@$case, "date_order 'dmy'"),
		qr/2024-04-03/, "@$case follows date_order");
}
like(read_value('date[]', '{2024-01-31 10:00}'),
	qr/drop the time of day/, 'a dropped time of day is an error');
like(read_value('tsrange', '[2024-01-31 10:00+02,)'),
	qr/drop the time zone/, 'a dropped time zone is an error');
is( read_value('stay', '(03/04/24,{31 Jan 2024},2024-01-31 10:00)'),
	'(03/04/24,{2024-01-31},"2024-01-31 10:00:00")',
	'text that looks like a date is text');
like(read_value('stay', $_), qr/malformed record/, "$_ is malformed")
  for '(', '("a\\', 'x';
like(
	read_value('int[]', '{{{{{{{1}}}}}}}', "on_error 'ignore'"),
	qr/1 row was skipped/,
	"a value beyond its type's limits is rejected");

# The first column fails on the second row, as another role.
$node->safe_psql(
	'postgres', q{
	CREATE ROLE reader;
	CREATE FUNCTION divides(n int) RETURNS bool SECURITY DEFINER
		LANGUAGE plpgsql AS 'BEGIN RETURN 6 % n = 0; END';
	CREATE FUNCTION report_role() RETURNS bool LANGUAGE plpgsql
		AS $$ BEGIN RAISE NOTICE 'run by %', current_user; RETURN true; END $$;
	CREATE DOMAIN divisor AS int CHECK (divides(VALUE));
	CREATE DOMAIN reporting AS int CHECK (report_role())});
like(
	read_file(
		$node, "a,b\n1,1\n0,1\n",
		columns => 'a divisor, b reporting',
		query   => 'GRANT SELECT ON t TO reader; SET ROLE reader; TABLE t',
		chunk_sizes => [64]),
	qr/\A(?!.*run by (?!reader)).*division by zero/s,
	"nothing runs with the privileges of a failed SECURITY DEFINER function");

# Returns the messages of rownum.rejects() for the lines $values, and any
# warning, such as one about a leaked resource.
sub list_rejects
{
	my ($database, $type, $values) = @_;
	my $path = write_file("k|v\n" . join '', map { "1|$_\n" } @$values);
	my (undef, $rows, $messages) = $node->psql(
		$database, qq{
		BEGIN;
		CREATE FOREIGN TABLE invalid (k int, v $type) SERVER rownum
			OPTIONS (filename '$path', delimiter '|');
		SELECT error FROM rownum.rejects('invalid');
		DROP FOREIGN TABLE invalid;
		COMMIT});
	return $rows . $messages;
}

# Returns the primary message of the error that $sql raises.
sub get_error_message
{
	my ($database, $sql) = @_;
	my (undef, undef, $messages) = $node->psql($database, $sql);
	return $messages =~ /ERROR:  (.*)/ ? $1 : 'no error';
}

# These types are converted without a subtransaction, and domains are checked
# without an error.  Each must give PostgreSQL's message and leak nothing.
$node->safe_psql(
	'postgres', q{
	CREATE TYPE color AS ENUM ('red');
	CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0)});
for my $case (
	(   map { [ $_, 'x' ] }
		qw(bool int2 int4 int8 oid float4 float8 numeric money date time timetz
		timestamp timestamptz interval uuid json jsonb inet cidr macaddr point
		color color[] int4range)),
	[ 'bytea',     '\xz' ],
	[ 'bit(1)',    '2' ],
	[ 'varbit',    '2' ],
	[ 'date[]',    '{2023-02-29}' ],
	[ 'time',      '25:00 PM' ],
	[ 'int4range', '[2,1)' ],
	[ 'positive',  '0' ],
	[ 'positive',  '' ])
{
	my ($type, $text) = @$case;
	my $literal = $text eq '' ? 'NULL' : "'$text'";
	my $expected = get_error_message('postgres', "SELECT ${literal}::$type");
	is(list_rejects('postgres', $type, [ $text, $text ]),
		"$expected\n$expected", "$type recovers from $literal");
}

for my $case (
	[ 'varchar(1)',  'ab',                qr/too long/ ],
	[ 'char(1)',     'ab',                qr/too long/ ],
	[ 'numeric',     '1,5',               qr/invalid input syntax/ ],
	[ 'date',        '03/04/2024',        qr/order of day and month/ ],
	[ 'date[]',      '{1710101010,x}',    qr/is not a value/ ],
	[ 'time',        '10:00+02',          qr/drop the time zone/ ],
	[ 'timestamptz', '2024-01-31 9:00 IST', qr/ambiguous/ ],
	[ "date OPTIONS (epoch 'seconds')", '1', qr/drop the time of day/ ])
{
	my ($type, $text, $expected) = @$case;
	like(list_rejects('postgres', $type, [$text]),
		qr/\A(?!.*(?:ERROR|WARNING)).*$expected/s, "$type rejects $text");
}

$node->safe_psql('postgres',
	"CREATE DATABASE latin1 ENCODING LATIN1 LOCALE 'C' TEMPLATE template0");
$node->safe_psql('latin1', 'CREATE EXTENSION rownum');
is( list_rejects('latin1', 'text', [ "\xC3\xA9", "a\xE2\x82\xAC" ]),
	get_error_message('latin1', q{SELECT convert_from('\xe282ac', 'UTF8')}),
	'a character that the database encoding lacks');

done_testing();
