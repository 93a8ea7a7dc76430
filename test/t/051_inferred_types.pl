# The types and options that inference derives from values
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use ReaderTest qw(start_node write_file force_workers);
use Test::More;

my $node = start_node('inferred_types');

# Returns the messages, then the types and rows of the attached file.
sub attach_content
{
	my ($bytes, $arguments, $settings) = @_;
	my $path = write_file($bytes);
	$arguments = $arguments ? ", $arguments" : '';
	$settings //= '';
	my (undef, $rows, $messages) = $node->psql(
		'postgres', qq{
		SET client_encoding = UTF8; SET TimeZone = UTC; SET DateStyle = 'ISO, YMD';
		BEGIN; $settings
		SELECT rownum.attach('t', '$path'$arguments) \\gset
		SELECT string_agg(typname, ',' ORDER BY attnum) || ' ' ||
			(SELECT left(string_agg(t::text, ''), 200) FROM t)
		FROM pg_attribute JOIN pg_type y ON y.oid = atttypid
		WHERE attrelid = 't'::regclass AND attnum > 0});
	return join "\n", $messages || (), $rows;
}

# A file with these values in its second column
sub make_file
{
	my ($values) = @_;
	return join '', "k|v\n", map { "x|$_\n" } split /\|/, $values;
}

my $uuid = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
for my $case (
	[ '0|-5| 7 ',              'int8',    '0|-5|7' ],
	[ '1|9223372036854775808', 'numeric', '1|9223372036854775808' ],
	[ '1.5e-3|1e+2|.50|NaN',   'numeric', '0.0015|100|0.50|NaN' ],
	[ '1.234|2',               'numeric', '1.234|2' ],
	[ '1,234|2,5',             'numeric', '1.234|2.5' ],
	[ '1,234|2.5',             'numeric', '1234|2.5' ],
	[ '1.234|1.234.567',       'int8',    '1234|1234567' ],
	[ "1\xC2\xA0234,50|7",     'numeric', '1234.50|7' ],
	[ '12,34,567|1',           'int8',    '1234567|1' ],
	[ '1|NA|"NA"|""',          'int8',    '1|||' ],
	[ 'NULL|TRUE|false',       'bool',    '|t|f' ],
	[ 't|f',                   'bool',    't|f' ],
	[ "$uuid| \U$uuid",        'uuid',    "$uuid|$uuid" ],
	[ '2024/01/31|1 Feb 2024', 'date',    '2024-01-31|2024-02-01' ],
	[ '03.04.2024|25.3.2024',  'date',    '2024-04-03|2024-03-25' ],
	[
		'3/4/2024|3/25/2024 1:05 PM', 'timestamp',
		'"2024-03-04 00:00:00"|"2024-03-25 13:05:00"'
	],
	[
		'2024-01-31T10:00:00.5000000+02:00', 'timestamptz',
		'"2024-01-31 08:00:00.5+00"'
	],
	[ '1 234 567|12 345', 'int8', '1234567|12345' ],
	[ '1 200.5|3 400.25', 'numeric', '1200.5|3400.25' ],
	[ '0/F6B3748|1/28', 'pg_lsn', '0/F6B3748|1/28' ],
	[ '2024/A00123|2024/B00124', 'text', '2024/A00123|2024/B00124' ],
	[ "\xE2\x88\x924|3", 'int8', '-4|3' ],
	[ '4.50-|3|-1', 'numeric', '-4.50|3|-1' ],
	[ '(1,234.50)| (7) ', 'numeric', '-1234.50|-7' ],
	[
		'28.03.2024 9.05.44|2024-03-28-17.05.44.5', 'timestamp',
		'"2024-03-28 09:05:44"|"2024-03-28 17:05:44.5"'
	],
	[
		'28 Mar 2024 17:15 CET|2024-07-01 1.00.00 PM America/New_York',
		'timestamptz', '"2024-03-28 16:15:00+00"|"2024-07-01 17:00:00+00"'
	],
	map { [ $_, 'text', $_ ] }
	qw(007|12 +4470001 1E5 F|F Nan 192.168.100.200 1.2.10 2023-02-29
	1/2|12/2024 1/1000000 AC/DC 2024/00012A))
{
	my ($values, $type, $expected) = @$case;
	is( attach_content(make_file($values)),
		"text,$type " . join('', map { "(x,$_)" } split /\|/, $expected, -1),
		"$values is $type");
}

for my $case (
	[ '1|2|Total',                           'a few values', 'Total', 4 ],
	[ '$5|12 kg',                            'units',       '$5',    2 ],
	[ '1|NA|NULL',                           'NULL markers', 'NA',   3 ],
	[ '1.5|2,5',                             'separators',        '2,5',  3 ],
	[ '555 123 456|555 987 654', 'digit groups', '555 123 456', 2 ],
	[ '9:15|10:00', 'times', '9:15', 2 ],
	(
		map { [ join('|', ($_) x 30), 'times', $_, 2 ] }
		  '28 Mar 2024 17:15:44 IST', '2024-03-28 17:15 Mars/Olympus',
		'2024-03-28 17:15 GMT+02:00', 'Thu Mar 28 17:15:44 2024',
		'10/Oct/2000:13:55:36 -0700'),
	[ '3/25/24',                             'two digits', '3/25/24', 2 ],
	[ '25/03/2024|03/25/2024',               'order',      '25/03/2024', 2 ],
	[ '2024-01-31 10:00Z|2024-01-31 11:00', 'zone', '2024-01-31 10:00Z', 2 ])
{
	my ($values, $reason, $example, $line) = @$case;
	like(
		attach_content(make_file($values)),
		qr/WARNING: .*"v" is inferred as text .*$reason.*\n.*"\Q$example\E".*line $line(?s:.*)text,text /,
		"$values is text, with a warning");
}

for my $case (
	[ make_file('1,234|5'),               'decimal' ],
	[ "k;v\nx;1.234\n",                'decimal' ],
	[ make_file('03/04/2024'),            'date_order' ],
	[ "a,b\n25/03/2024,03/25/2024\n", 'date_order' ])
{
	like(attach_content($case->[0]), qr/ERROR: .*\n.*line 2.*\nHINT: .*"$case->[1]"/,
		"requires the option $case->[1]");
}

is( attach_content("a;b;c;d\n1.234;2,5;03/04/2024;25/04/2024\n"),
	'int8,numeric,date,date (1234,2.5,2024-04-03,2024-04-25)',
	'one column determines another');
is( attach_content(
		"a;b\n1,234;3/4/24\n",
		q{options => '{"decimal": ".", "date_order": "mdy"}'}),
	'int8,date (1234,2024-03-04)',
	'options determine what the data does not');
is( attach_content("a;b;c\n1,234;2,5;25.03.2024\n1;NA;NA\n",
		q{columns => 'b float8, c timestamp'}),
	'numeric,float8,timestamp (1.234,2.5,"2024-03-25 00:00:00")(1,,)',
	'a declared type still gets its options');
is( attach_content(make_file('1,234'), q{columns => 'v text'}),
	'text,text (x,"1,234")',
	'declared text is not ambiguous');

like(
	attach_content(make_file('2024-01-31T10:00:00.1234567-04:00')),
	qr/^\S* ?NOTICE: .*"v" to microseconds(?s:.*)timestamptz .*14:00:00\.123457\+00/,
	'rounds to microseconds, with a notice');
for my $values ('(1)|2', '1990-|1985', '(1.5)|2.5-')
{
	like(
		attach_content(make_file($values)),
		qr/WARNING: .*signs are ambiguous(?s:.*)text,text /,
		"$values is text, with a warning");
}
is( attach_content(make_file('(1)|2'), q{columns => 'v integer'}),
	'text,int4 (x,-1)(x,2)',
	'a declared type resolves ambiguous signs');
is( attach_content(make_file('12 345'), q{options => '{"thousands": " "}'}),
	'text,int8 (x,12345)',
	'the option "thousands" resolves ambiguous digit groups');
like(
	attach_content("a,b,c\n", q{columns => 'b integer'}),
	qr/WARNING: +columns "a", "c" are inferred as text because they have no values/,
	'warns of columns without values');
like(
	attach_content(make_file('NA|NA')),
	qr/WARNING: .*"v" .*no values(?s:.*)text,text \(x,NA\)/,
	'a NULL marker determines no type');
like(
	attach_content(qq{a,b,c\n1,\\N,5\n\\N,"\\N",\n2,,6\n}),
	qr/NOTICE: (?s:.*)int8,text,int8 \Q(1,,5)(,"\E\\\\\QN",)(2,,6)\E$/,
	'an unquoted \N is NULL in every column');
like(
	$node->safe_psql(
		'postgres',
		"SELECT rownum.describe('t', '" . write_file("Discount (\$)\n5\n") . "')"),
	qr/discount bigint OPTIONS \(column_name 'Discount \(\$\)'\)/,
	'a heading with a symbol is stored');
my $percent_path = write_file("id,Discount (%)\n1,5\n");
my (undef, undef, $symbol_error) = $node->psql(
	'postgres', qq{
	BEGIN; SELECT rownum.attach('t', '} . write_file("id,Discount (\$)\n1,5\n") . qq{');
	ALTER FOREIGN TABLE t OPTIONS (SET filename '$percent_path'); TABLE t});
like($symbol_error, qr/ERROR: .*discount/i,
	'a heading with another symbol does not fill the column');

# Whatever is inferred from a mutated value must read without an error.
my @mutated;
for my $value ('-1.234.567,5', '1,5e-3', '29.02.2024 1:05 PM', 'May 3, 2024',
	'2024-02-29T10:00:00.5+02', '2024-02-29 10.00.00.1234567 CET',
	'(1.234,5)', '1,5-', '0/16B3748', $uuid)
{
	for my $index (0 .. length($value) - 1)
	{
		push @mutated,
		  map { substr($value, 0, $index) . $_ . substr($value, $index + 1) }
		  ('', ' ', '0', '9', '.', ',', '-');
	}
}
like(
	attach_content(
		join(';', map { "c$_" } 0 .. $#mutated) . "\n" . join(';', @mutated),
		q{options => '{"decimal": ",", "date_order": "dmy"}'}),
	qr/^(?=.*numeric)(?=.*timestamptz)(?=.*uuid)[a-z8,_]+ \(/m,
	'what is inferred reads back');

my $long = make_file(join '|', (1) x 3000, 'first', (2) x 3000, 'second');
for my $workers (0, 3)
{
	like(
		attach_content(
			$long, '', force_workers($workers) . 'SET rownum.chunk_size = 64;'),
		qr/"first" in .*line 3002\b/,
		"shows the first outlier with $workers workers");
}

done_testing();
