# What attach infers about rows that may not be data
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use Cwd qw(abs_path);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node);
use Test::More;

my $node = start_node('row_roles');

# Attaches a directory of these files, and returns the messages and the result
# of "query", which defaults to all rows.
sub attach_files
{
	my ($files, %arguments) = @_;
	my $directory = abs_path(PostgreSQL::Test::Utils::tempdir);
	my $options = $arguments{options} // '{}';
	my $settings = $arguments{settings} // '';
	my $query = $arguments{query} // q{SELECT string_agg(r::text, '') FROM t AS r};
	$files = [$files] unless ref $files;
	append_to_file(sprintf("$directory/part-%05d.csv", $_), $files->[$_])
	  for 0 .. $#$files;
	my (undef, $rows, $messages) = $node->psql(
		'postgres', qq{
		BEGIN; $settings
		SELECT rownum.attach('t', '$directory', NULL, '$options') \\gset
		$query});
	return join "\n", $messages || (), $rows;
}

sub check_rows
{
	my ($name, $files, $message, $expected, %arguments) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;
	like(attach_files($files, %arguments),
		qr/\A$message\Q$expected\E\z/s, $name);
	return;
}

my $headerless = qr/.*NOTICE:  reading the first row as data.*\n/s;
check_rows('no header', "1,Ana,2.5\n7,Bo,3.5\n", $headerless,
	'(1,Ana,2.5)(7,Bo,3.5)');
check_rows('part files', [ '', "5;a\n6;b\n", ";c\n9;d\n", "4;e\n" ],
	$headerless, '(5,a)(6,b)(,c)(9,d)(4,e)');
check_rows('part files of one row', [ "5,a\n", "9,b\n" ],
	$headerless, '(5,a)(9,b)');
check_rows('a text column that starts like a header',
	"A1,50\n17,60\nB2,70\nC3,80\n", $headerless,
	'(A1,50)(17,60)(B2,70)(C3,80)');
check_rows('a boolean letter', "Ana,t\nBo,f\nCy,t\n", $headerless,
	'(Ana,t)(Bo,f)(Cy,t)');
check_rows('only text', "name,city\nBo,Rome\n", '', '(Bo,Rome)');
check_rows('a pandas series with a confirmed header', ",0\n0,1.5\n1,3.5\n",
	'', '(0,1.5)(1,3.5)', options => '{"header": true}');
check_rows('years as a confirmed header', "region,2023,2024\nNorth,1,5\n",
	'', '(North,1,5)', options => '{"header": true}');

for my $case (
	[ 'a recurring value', "Ana,Oslo\nBo,Rome\nCy,Oslo\n", 'recurs.*line 3' ],
	[ 'a recurring initial', "Ana,F\nBo,F\n", 'recurs.*line 2' ],
	[ 'years', "region,2024,2020\nNorth,10,20\n", 'all years' ],
	[ 'consecutive integers', "region,1,2,3\nNorth,9,2,7\n", 'consecutive' ],
	[ 'wavelengths', "k,400,410,420,430\nA,0.1,0.2,0.3,0.4\nB,0.2,0.3,0.1,0.5\n", 'ascending' ],
	[ 'a pandas series', ",0\n0,1.5\n1,3.5\n", 'empty field and a 0' ],
	[ 'a pandas series without an index', "0\n1.5\n-3.25\n0.75\n", 'only a 0' ],
	[ 'a column named inf', "name,inf\na,5\nb,7\n", 'column names' ],
	[ 'a column named t', "t,name\ntrue,a\nfalse,b\n", 'column names' ],
	[ 'dates above numbers', "k,2024-01-01\nNorth,9\n", 'does not match' ],
	[ 'one file with a header', [ "5,a\n6,b\n", "id,v\n7,c\n" ], 'does not match' ],
	[ 'files of different widths', [ "id\n7\n", "5,a\n6,b\n" ], 'field count' ])
{
	like(
		attach_files($case->[1]),
		qr/ERROR.*could be a header.*$case->[2].*"header"/s,
		"asks about $case->[0]");
}

my $skips_totals = qr/[^\n]*NOTICE:  skipping the totals row[^\n]*\n[^\n]*\n/;
my $warns_of_totals = qr/.*WARNING:  a row appears to contain totals.*\n/s;
my $sales = "k,qty,amount\nN,1,10.50\nS,4,-0.25\n";
check_rows('a labelled total', "${sales}Total,5,10.25\n", $skips_totals,
	'(N,1,10.50)(S,4,-0.25)');
check_rows('a total below numbers with decimal commas',
	"id;v\n1;1.000,5\n5;2,5\nSumme:;1.003,0\n", $skips_totals,
	'(1,1000.5)(5,2.5)');
check_rows('a total in one of two files', [ $sales, "${sales}Total,,10.25\n" ],
	$skips_totals, '(N,1,10.50)(S,4,-0.25)' x 2);
check_rows('a total without a header', "N,7\nS,4\nTotal,11\n",
	qr/$skips_totals$headerless/, '(N,7)(S,4)');
check_rows('a label without the sums', "${sales}Total,5,10.26\n",
	$warns_of_totals, '(N,1,10.50)(S,4,-0.25)(Total,5,10.26)');
check_rows('a label that is data in another file',
	[ "k,v\nN,1\nTotal,1\n", "k,v\nN,1\nTotal,9\n" ],
	$warns_of_totals, '(N,1)(Total,1)(N,1)(Total,9)');
check_rows('sums with another label', "${sales}E,5,10.25\n", '',
	'(N,1,10.50)(S,4,-0.25)(E,5,10.25)');
check_rows('sums without a label', "$sales,5,10.25\n", $warns_of_totals,
	'(N,1,10.50)(S,4,-0.25)(,5,10.25)');
check_rows('sums in a file of numbers', "a,b\n1,5\n2,5\n4,5\n7,15\n",
	$warns_of_totals, '(1,5)(2,5)(4,5)(7,15)');
check_rows('no label and no sums', "$sales,6,10.25\n", '',
	'(N,1,10.50)(S,4,-0.25)(,6,10.25)');

my $skips_header = qr/[^\n]*NOTICE:  skipping the second header.*Line 2: .*\n/s;
my $units = "day,t,p\nyyyy-mm-dd,degC,hPa\n2024-01-05,1.5,1013\n";
my $uncertain = "name,qty\nAnn,unknown\nBo,5\nCy,6\n";
check_rows('a second header', $units, $skips_header, '(2024-01-05,1.5,1013)');
check_rows('a second header in 30 files', [ ($units) x 30 ],
	$skips_header, '30|45.0', query => 'SELECT count(*), sum(t) FROM t');
check_rows('a file without the second header',
	[ $units, "day,t,p\n2024-01-06,2.5,998\n" ],
	$skips_header, '(2024-01-05,1.5,1013)(2024-01-06,2.5,998)');
like(
	attach_files($_),
	qr/ERROR.*data or a second header.*"second_header" to 'Ann,/s,
	'asks about a second row that could be data'
) for $uncertain, "name,a,b\nAnn,sick,absent\nBo,1,5\n";
like(
	attach_files("a,b\n$_\n38,6\n40,8\n"),
	qr/ERROR.*data or a second header/s,
	"asks about the first row $_"
) for 'ND,ND', '<0.1,<0.2', 'M,L', 'm,', '(D),(D)', '[x],[x]', '(n/a),(none)';
check_rows("the units $_", "a,b\n$_\n38,6\n40,8\n", $skips_header, '(38,6)(40,8)')
  for 's,m', '[s],[m]', '(%),(mol/l)';
check_rows('that row as a second header', $uncertain, '', '(Bo,5)(Cy,6)',
	options => '{"second_header": "Ann,unknown"}');
check_rows('that row as data', $uncertain, qr/.*WARNING.*\n/s,
	'(Ann,unknown)(Bo,5)(Cy,6)', options => '{"header": true}');

check_rows('a total above notes', "${sales}Total,5,10.25\n\nBy Dee\n",
	qr/$skips_totals.*Line 6: By Dee\n/s, '(N,1,10.50)(S,4,-0.25)');

my $body = join '', map { "k$_,$_,2\n" } 1 .. 20_000;
for my $worker_count (0, 2)
{
	my %arguments = (
		query => 'SELECT count(*), sum(c) FROM t AS t (a, b, c)',
		settings => "SET max_parallel_workers_per_gather = $worker_count;
			SET min_parallel_table_scan_size = 0;
			SET rownum.chunk_size = '4kB';");
	check_rows("no header, with $worker_count workers",
		[ "k,9,2\n$body", "k,9,2\n$body" ],
		$headerless, '40002|80004', %arguments);
	check_rows("a second header and a total, with $worker_count workers",
		"k,n,v\n,kg,EUR\n${body}Total,,40000\n",
		qr/$skips_totals$skips_header/, '20000|40000', %arguments);
	check_rows("notes, with $worker_count workers",
		[ "k,n,v\n$body", map { "k,n,v\n$body\nExport $_\n" } 1, 2 ],
		qr/[^\n]*notes at the end of [^\n]*00001.csv"\nDETAIL:  Line 20003: Export 1\n/,
		'60000|120000', %arguments);
	like(
		attach_files("Ana,Oslo\n" . "Bo,Rome\n" x 20_000 . "Cy,Oslo\n", %arguments),
		qr/recurs.*line 20002/, "a late recurrence, with $worker_count workers");
}

done_testing();
