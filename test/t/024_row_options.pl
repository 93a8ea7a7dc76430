# Generated columns, and the options that determine a row's fields
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use PostgreSQL::Test::Utils;
use RandomFile qw(choose_one);
use ReaderTest qw(start_node write_file define_table read_file force_workers check_cases compress);
use Test::More;

my $node = start_node('row_options');

srand($ENV{ROWNUM_TEST_SEED} // 1);

my $ignore = "on_error 'ignore'";
my $generated_error = qr/ERROR.*3 fields instead of 2.*DROP EXPRESSION/s;
check_cases(
	$node, {
		columns => 'id int, twice int GENERATED ALWAYS AS (id * 2) STORED, name text',
		options => "header 'false'"
	},
	[ 'a generated column takes no field', "1,a\n2,b\n", '(1,,a) (2,,b)' ],
	[ 'a field for it', "1,2,a\n", $generated_error ],
	[ 'an empty last field is no trailing delimiter', "1,2,\n", $generated_error ],
	[ 'on_error does not ignore the field', "1,2\n2,4,b\n", $generated_error, $ignore ]);

my $invalid_rows = "id,name\n1,a\nsecret,b\n3\n";
my $verbose = "$ignore, log_verbosity 'verbose'";
check_cases(
	$node, {},
	[
		'verbose', $invalid_rows,
		qr/^\(1,a\).*line 3, column "id".*"secret".*line 4.*1 field instead.*2 rows were skipped/s,
		$verbose
	],
	[ 'silent', $invalid_rows, '(1,a)', "$ignore, log_verbosity 'silent'" ],
	[ 'the bytes of invalid UTF-8', "id,name\n1,\xE9tat\n", qr/0xe9 0x74 0x61\n.*"encoding"/s ]);

my (undef, undef, $notices) = $node->psql('postgres',
	define_table(write_file($invalid_rows), 'id int, name text', $verbose)
	  . 'CREATE ROLE reader; GRANT SELECT (name) ON t TO reader;
		SET ROLE reader; SELECT name FROM t; RESET ROLE; DROP FOREIGN TABLE t');
like($notices, qr/line 3, column "id".*shown only to roles/s, 'a notice for a hidden column');
unlike($notices, qr/secret/, 'omits its value');

check_cases(
	$node, { options => "quote ''", query => q{SELECT string_agg(name, '|') FROM t} },
	[ 'quotes are data', qq{id\tname\n1\t"a" b\n2\t"c\n3\t""\n4\t\\"\n5\t}, '"a" b|"c|""|\\"' ],
	[ 'a quoted delimiter', qq{id,name\n1,"a,b"\n}, qr/3 fields.*drop the option "quote"/s ]);

my $fill = "fill_missing_fields 'true'";
check_cases(
	$node, { columns => 'id int, name text, qty int' },
	[ 'the hint for a short row', "id,name,qty\n1,a\n", qr/\A(?!.*quot).*"fill_missing_fields"/s ],
	[ 'short rows', qq{id,name,qty\r\n1\r\n2,""\r\n3,c,4\r\n4,d\r\n}, '(1,,) (2,"",) (3,c,4) (4,d,)', $fill ],
	[ 'short rows in text format', "1\n2\tb\\\r\n", qq{(1,,) (2,"b\r",)}, "$fill, format 'text'" ],
	[ 'a short row above the header', "1,a\nid,name,qty\n2,b,3\n", qr/could be a row.*line 1/s, $fill ],
	[ 'short titles', "7\nStock,May\nid,name,qty\n2,b\n", '(2,b,)', $fill ],
	[ 'a later header with fewer columns', "id,name,qty\n1,a,2\nID,qty\n3,4\n", qr/fewer columns.*line 3/s, $fill, $ignore ],
	[ 'a short row with one header name', "id,name,qty\n1,name\n", '(1,name,)', $fill ],
	[ 'a long row', "id,name,qty\n1,a,2,3\n", qr/4 fields instead of 3/, $fill ],
	[ 'a short row with no newline', "id,name,qty\n1,a", qr/2 fields.*truncated/s, $fill ]);
is( read_file(
		$node, "id,name\nx\n2,b\n",
		options => $fill,
		query => q{SELECT line, record FROM rownum.rejects('t')}),
	'2|x',
	'the record of a rejected short row');

$node->safe_psql('postgres', 'CREATE DOMAIN positive AS int NOT NULL DEFAULT 5 CHECK (VALUE > 0)');
check_cases(
	$node, {
		columns => "id int, name text DEFAULT 'new', qty positive",
		options => q{default '\D'}
	},
	[ 'defaults', qq{id,name,qty\n1,\\D,\\D\n2,"\\D",3\n3,,4\n}, '(1,new,5) (2,"\\\\D",3) (3,,4)' ],
	[ 'defaults in text format', "1\t\\D\t\\D\n2\t\\\\D\t3\n", '(1,new,5) (2,"\\\\D",3)', "format 'text'" ],
	[ 'no default', "id,name,qty\n\\D,a,1\n", qr/has no default.*line 2, column "id"/s ],
	[ 'an invalid value after a marker', "id,name,qty\n1,a,\\D\n2,b,0\n", qr/23514.*line 3, column "qty"/s ],
	[ 'a marker is no invalid value', "id,name,qty\n1,a,\\D\n2,b,\n", qr/^\(1,a,5\)NOTICE.*1 row was/, $ignore ]);
is( read_file(
		$node, "id,name\n" . "\\D,a\n" x 1000,
		columns => "id int DEFAULT nextval('ids'), name text",
		options => q{default '\D'},
		settings => 'CREATE SEQUENCE ids;' . force_workers(2),
		query => q{EXPLAIN (COSTS OFF) SELECT id FROM t; SELECT count(DISTINCT id) FROM t \gset
			SELECT :count}) =~ s/\n.*\n/ /r,
	'Foreign Scan on t 1000',
	'a parallel-unsafe default is evaluated serially for each row');

my $footer = "footer 'Total'";
check_cases(
	$node, { columns => 'code text, qty int', options => $footer },
	[ 'a footer', "code,qty\nTotal,1\nb,2\nTotal,3\n", '(Total,1) (b,2)' ],
	[ 'a footer of another width', qq{code,qty\na,1\n,"","Total",x}, '(a,1)' ],
	[ 'blank lines after it', "code,qty\nTotal,1\n\n,\nTotal,2\r\n" . "\r\n" x 200, '(Total,1)' ],
	[ 'only a footer', "code,qty\nTotal,0\n", '' ],
	[ 'a longer field', "code,qty\nTotals,1\n", '(Totals,1)' ],
	[ 'a later field', "code,qty\na,Total\n", qr/22P02.*"Total"/ ],
	[ 'before an unclosed quote', qq{code,qty\nTotal,1\n"a}, qr/not closed.*line 3/s ],
	[ 'before the end-of-data marker', "a\t1\nTotal\n\\.\n", '(a,1)', "format 'text'" ]);

my $path = write_file("code,qty\na,1\nTotal,2\n\n");
my $ingest = q{SELECT FROM rownum.ingest('target', 't', key => 'code', latest_by => 'qty', min_age => '0');
	SELECT string_agg(target::text, ' ' ORDER BY qty) FROM target};
$node->safe_psql('postgres',
	define_table($path, 'code text, qty int', $footer) . 'CREATE TABLE target (LIKE t)');
is($node->safe_psql('postgres', $ingest), '(a,1)', 'ingest skips a footer');
is($node->safe_psql('postgres', $ingest), '(a,1)', 'also in the next call');
append_to_file($path, "b,3\nTotal,6\n");
is($node->safe_psql('postgres', $ingest), '(a,1) (Total,2) (b,3)', 'and applies it once rows follow');
$node->safe_psql('postgres', 'DROP FOREIGN TABLE t');

# All options together, on random files
for my $case (1 .. $ENV{ROWNUM_TEST_TABLES} // 8)
{
	my $newline = choose_one("\n", "\r\n", "\r");
	my %values = ('Total' => 'Total', '\D' => 'new', '' => 'null', 'x' x 70 => 'x' x 70);
	my $is_quoted = $case % 2;
	my ($bytes, @rows) = ('');

	$values{'"a""b"'} = $is_quoted ? 'a"b' : '"a""b"';
	for (1 .. 1200)
	{
		my @fields = (choose_one('Total', '\D'), map { choose_one(sort keys %values) } 1 .. rand 3);

		$bytes .= join(',', @fields) . $newline x (1 + rand 1.3);
		push @rows, join ',', map { $values{ $fields[$_] // '' } } 0 .. 2;
	}
	$bytes .= ',Total,1,2' . $newline x rand 4;
	is( read_file(
			$node, $case % 4 < 2 ? $bytes : compress($bytes),
			columns => join('', map { "$_ text DEFAULT 'new', " } qw(a b c)) . '_line bigint',
			options => "header 'false', $fill, $footer, default '\\D'" . ($is_quoted ? '' : ", quote ''"),
			settings => force_workers($case % 3),
			chunk_sizes => [ 61, 1000, 262_144 ],
			query => q{SELECT string_agg(array_to_string(ARRAY[a, b, c], ',', 'null'), ' ' ORDER BY _line) FROM t}),
		"@rows",
		"random file $case");
}

done_testing();
