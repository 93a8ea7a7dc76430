# All-zero dates, string formulas and default markers, read and inferred
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use ReaderTest qw(read_file start_node write_file);
use Test::More;

my $node = start_node('field_options');

# Attaches "id,v" rows with these values.  Returns the definition of column v
# and its values, or the error.
sub attach_values
{
	my ($values, $columns, $options) = @_;
	my $id = 0;
	my $path =
	  write_file(join '', "id,v\n", map { ++$id . ",$_\n" } split /\|/, $values);
	$columns = $columns ? "\$\$$columns\$\$" : 'NULL';
	$options //= '{}';
	my (undef, $rows, $messages) = $node->psql(
		'postgres', qq{
		BEGIN; SET DateStyle = ISO; SET TimeZone = UTC;
		SET client_min_messages = error; SET rownum.chunk_size = 64;
		DO \$do\$ BEGIN PERFORM rownum.attach('t', '$path', $columns, '$options'); END \$do\$;
		SELECT concat_ws(' ', atttypid::regtype, attfdwoptions) FROM pg_attribute
			WHERE attrelid = 't'::regclass AND attname = 'v';
		SELECT string_agg(coalesce(v::text, 'NULL'), '|' ORDER BY id) FROM t});
	return $messages || $rows =~ s/\n/: /r;
}

my $zero    = '{null_zero_dates=true}';
my $formula = '{unwrap_formulas=true}';
my $words   = join '|', map { "word $_ x" } 1 .. 50;

for my $case (
	[ '0000-00-00|2024-01-31', "date $zero: NULL|2024-01-31" ],
	[ '31.01.2024|00.00.0000', "date $zero: 2024-01-31|NULL" ],
	[   '2024-01-31 10:00:00|0000-00-00 00:00:00.000|"0000-00-00"',
		"timestamp without time zone $zero: 2024-01-31 10:00:00|NULL|NULL"
	],
	[   '2024-01-31T10:00:00Z|0000-00-00 00:00:00',
		"timestamp with time zone $zero: 2024-01-31 10:00:00+00|NULL"
	],
	[ '0000-00-00 00:00:00', "timestamp without time zone $zero: NULL" ],
	[   '2024-01-31|NA|0000-00-00',
		'date {null_zero_dates=true,null=NA,force_null=true}: 2024-01-31|NULL|NULL'
	],
	(   map { [ $_, "text: $_" ] } '2024-01-31|2024-00-00',
		'2024-01-31|0000-00-00 12:30:00', '0000-00-00|1234-56-78',
		'5|0000-00-00', '="007"|=SUM(A1)', '="a"&"b"|x', '="|x'),
	[ '="007"|="120"|5|=""',  "text $formula: 007|120|5|" ],
	[ '"=""007"""|="a""b"|x', "text $formula: 007|a\"b|x" ],
	[ "$words|=\"007\"",      "text $formula: $words|007" ],
	[ '0000-00-00|2024-01-31', 'text: 0000-00-00|2024-01-31', 'v text' ],
	[ '0000-00-00|2024-01-31', "date $zero: NULL|2024-01-31", 'v date' ],
	[ '="007"|5',              "integer $formula: 7|5",       'v integer' ])
{
	my ($values, $expected, $columns) = @$case;
	is(attach_values($values, $columns),
		$expected, 'attach reads ' . substr $values, 0, 60);
}

my $marker = '{"default": "?"}';

is(attach_values('1||?', 'v int DEFAULT 2 + 3', $marker),
	'integer: 1|NULL|5', 'a marker takes the DEFAULT of "columns"');
is( attach_values('?|"?"', q{v text COLLATE "C" DEFAULT 'it''s'}, $marker),
	q{text: it's|?},
	'a DEFAULT is quoted');
is(attach_values('1|2', undef, $marker),
	'bigint: 1|2', 'a column without markers needs no DEFAULT');
for my $case ([ '1|?', $marker ], [ "$words|?", $marker ],
	[ '1|?', '{"default": "?", "on_error": "ignore"}' ])
{
	like(
		attach_values($case->[0], undef, $case->[1]),
		qr/ERROR: +column "v" has the marker.*v \w+ DEFAULT/s,
		'a marker without a DEFAULT is an error');
}
like(
	attach_values('1', 'v int DEFAULT true'),
	qr/default expression is of type boolean/,
	'a DEFAULT must match its type');
for my $list (
	'v int NOT NULL', 'v int DEFAULT 1 DEFAULT 2',
	'LIKE pg_class',  'v int) INHERITS (pg_class',
	'v) AS SELECT (1')
{
	like(
		attach_values('1', $list),
		qr/expected a list of column names/,
		"\"columns\" rejects $list");
}

my $file = qq{id,day,code\n1,0000-00-00,="007"\n2,2024-01-31,008\n};
my $columns = q{id int, day date OPTIONS (null_zero_dates 'true'),
	code text OPTIONS (unwrap_formulas 'true')};

for my $options ('', q{on_error 'ignore'})
{
	for my $source ('t', q{rownum.latest(NULL::t, 'id')})
	{
		is( read_file(
				$node, $file,
				columns  => $columns,
				options  => $options,
				settings => 'SET DateStyle = ISO;',
				query => "SELECT string_agg(r::text, ' ' ORDER BY id) FROM $source r"),
			'(1,,007) (2,2024-01-31,008)',
			"the options apply to $source $options");
	}
}
like(
	read_file($node, $file, columns => 'id int, day date, code text'),
	qr/ERROR.*0000-00-00.*HINT.*null_zero_dates/s,
	'an all-zero date is invalid without the option');

done_testing();
