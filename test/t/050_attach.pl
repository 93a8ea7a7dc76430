# How attach, describe and IMPORT FOREIGN SCHEMA find a table in its files
use strict;
use warnings;

use Cwd            qw(abs_path);
use File::Basename qw(dirname);
use File::Path     qw(make_path);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node write_file force_workers);
use Test::More;

my $node = start_node('attach');

# Returns the output and the messages of statements, which are rolled back.
sub run_sql
{
	my ($sql) = @_;
	my (undef, $rows, $messages) = $node->psql('postgres', "BEGIN; $sql");
	return wantarray ? ($rows, $messages) : $rows || $messages;
}

sub write_directory
{
	my (%files) = @_;
	my $directory = abs_path(PostgreSQL::Test::Utils::tempdir);
	for my $name (keys %files)
	{
		make_path(dirname("$directory/$name"));
		append_to_file("$directory/$name", $files{$name});
	}
	return $directory;
}

# Returns a table as "id bigint, name text: (1,a) (2,b)", or else the error.
sub attach_path
{
	my ($path, $arguments, $settings) = @_;
	$arguments = $arguments ? ", $arguments" : '';
	$settings //= '';
	return scalar run_sql(
		qq{$settings SELECT rownum.attach('t', '$path'$arguments) \\gset
		SELECT string_agg(attname || ' ' || format_type(atttypid, atttypmod),
				', ' ORDER BY attnum)
			|| ': ' || (SELECT coalesce(string_agg(t::text, ' '), '') FROM t)
		FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0});
}

sub attach_content
{
	my ($bytes, @rest) = @_;
	return attach_path(write_file($bytes), @rest);
}

my $rows = "1,Ann,5\n2,Bo,6\n";
my $clean = "id,name,qty\n$rows";
my %file_variants = (
	'clean'          => $clean,
	'semicolons'     => $clean =~ tr/,/;/r,
	'tabs and CRs'   => $clean =~ tr/,\n/\t\r/r,
	'vertical bars'           => $clean =~ tr/,/|/r,
	'spaces'         => $clean =~ s/,/, /gr,
	'sep='           => "sep=;\n" . $clean =~ tr/,/;/r,
	'BOM and quotes' => qq{\xEF\xBB\xBF"ID"," Name ","Qty."\n$rows},
	'empty columns'  => $clean =~ s/\n/,,\n/gr,
	'blank rows'     => "\n,,\nid,name,qty\n\n$rows,,\n",
	'titles'         => "Orders\nOf May\nBy Cy\nDraft\n$clean",
	'a sentence'     => "Orders, first half\n$clean",
	'a title with three fields'     => "Orders, first half, draft\n$clean",
	'padded titles'  => "Orders,,\nExported,2024-07-01,\n,,\n$clean",
	'a padded note'  => "Exported by,Cy,\n$clean",
	'a comment'      => "# made,by,hand\n$clean",
	'title commas'   => "Orders, first half\n" . $clean =~ tr/,/;/r);
is(attach_content($file_variants{$_}),
	'id bigint, name text, qty bigint: (1,Ann,5) (2,Bo,6)', $_)
  for sort keys %file_variants;

my @tables = (
	[ 'a single column', "id\n1\n2\n", 'id bigint: (1) (2)' ],
	[ 'a single column with a title', "Ids\n\nid\n1\n", 'id bigint: (1)' ],
	[ 'a single column with a vertical bar', "tag\na\nb|c\n", 'tag text: (a) (b|c)' ],
	[ 'only a header', "a;b\n", 'a text, b text: ' ],
	[ 'only text', "a,b\nx,y\n", 'a text, b text: (x,y)' ],
	[ 'row labels', ",b\nx,y\n", 'column_1 text, b text: (x,y)' ],
	[ 'commas in all lines', "a;b, c\nx;1,5\n", 'a text, b_c numeric: (x,1.5)' ],
	[
		'a column a year',
		"land,2020,2021\nx,1,2\n",
		'land text, 2020 bigint, 2021 bigint: (x,1,2)',
		q{options => '{"header": true}'}
	],
	[
		'conflicting names',
		"a,A,a,a_2,xmin,%\nu,v,w,x,y,z\n",
		'a text, a_3 text, a_4 text, a_2 text, xmin_2 text, column_6 text: (u,v,w,x,y,z)'
	],
	[
		'a name that is SQL',
		qq{"x'); DROP TABLE t; --",order\nu,v\n},
		'x_drop_table_t text, order text: (u,v)'
	],
	[ 'doubled quotes', qq{a\n"x""y\\"\n}, 'a text: ("x""y\\\\")' ],
	[ 'escaped quotes', qq{a\n"x\\"y"\n}, 'a text: ("x""y")' ],
	[
		'no header', "1;x\n",
		'column_1 bigint, column_2 text: (1,x)',
		q{options => '{"header": false}'}
	],
	[
		'numeric header names', "1,2\n3,4\n",
		'1 bigint, 2 bigint: (3,4)', q{options => '{"header": true}'}
	],
	[
		'specified types',
		"Zip,n\n1,2\n",
		'zip text, n numeric(3,1): (1,2.0)',
		q{'"Zip" text COLLATE "C", n numeric(3,1)'}
	],
	[
		'text format', "1\ta\\tb\n\\N\t\\N\n\t\n",
		qq{column_1 bigint, column_2 text: (1,"a\tb") (,) (,"")},
		q{options => '{"format": "text"}'}
	],
	[
		'text format with a header', qq{T\nid\tv\n1\t"\n},
		'id bigint, v text: (1,"""")',
		q{options => '{"format": "text", "header": true, "skip_lines": 1}'}
	],
	[
		'skip_lines', "0,x\nid,v\n1,a\n",
		'id bigint, v text: (1,a)', q{options => '{"skip_lines": 1}'}
	],
	[
		'\N in a tab-delimited file', "id\tv\n1\t\\N\n\\N\ta\n",
		'id bigint, v text: (1,) (,a)'
	],
	[
		'invalid rows', "a,b\n1,2\n3\n4,5\n",
		'a bigint, b bigint: (1,2) (4,5)',
		q{options => '{"on_error": "ignore", "reject_limit": 1}'}
	]);
is(attach_content($_->[1], $_->[3]), $_->[2], $_->[0]) for @tables;

my $long = 'x' x 70;
is( attach_content("${long}1,${long}2\nu,v\n"),
	'x' x 63 . ' text, ' . 'x' x 61 . '_2 text: (u,v)',
	'names that differ past 63 bytes');

my @error_cases = (
	[ 'an empty file', '', qr/cannot infer columns/ ],
	[ 'rows wider than the header', "a,b\nu,v,w\nx,y,z\n", qr/line 2/ ],
	[ 'rows narrower', "a,b,c\nu,v\nx,y\n", qr/line 2/ ],
	[ 'a header in Latin-1', "\xE9,b\nu,v\n", qr/encoding/ ],
	[ 'an unescaped quote', qq{a,b\n"u"v,w\n}, qr/escape.*line 2/s ],
	[ 'a row above the header', "0,Cy,\n$clean", qr/could be a row.*skip_lines/s ],
	[ '\N beside escapes', "id\tv\n\\N\ta\\tb\n", qr/"format" to 'text'/ ],
	[ 'too many columns', join(',', map { "c$_" } 0 .. 1600), qr/1600/ ],
	[ 'an unknown column', $clean, qr/are: id, name, qty/, q{'zip text'} ],
	[ 'a column twice', $clean, qr/twice/, q{'id text, id text'} ],
	[ 'more than types', $clean, qr/"columns"/, q{'id text); SELECT (1'} ],
	[ 'an unknown option', $clean, qr/Valid options/, q{NULL, '{"x y": 1}'} ],
	[ 'a list of options', $clean, qr/JSON object/, q{NULL, '[]'} ],
	[ 'a second path', $clean, qr/filename/, q{NULL, '{"filename": "/"}'} ]);
like(attach_content($_->[1], $_->[3]), $_->[2], $_->[0]) for @error_cases;
like(attach_content($clean, '', 'CREATE TABLE t ();'),
	qr/already exists/, 'a name in use');

my $path = write_file("Orders\n\nID;Total %\n1;2,5\n");
my ($statement, $notice) = run_sql("SELECT rownum.describe('s.\"T\"', '$path')");
is($statement, <<"END" =~ s/\n\z//r, 'describe');
CREATE FOREIGN TABLE s."T" (
    id bigint,
    total numeric OPTIONS (column_name 'Total %')
) SERVER rownum OPTIONS (filename '$path', decimal ',');
END
like($notice, qr/NOTICE.*Line 1: Orders/s, 'a notice shows the titles');
is(scalar run_sql("SELECT rownum.attach('pg_temp.\"T\"', '$path')"),
	'"T"', 'a temporary table');

my $directory = write_directory(
	'day=1/a.csv' => "id,name\n1,Ann\n",
	'day=1/b.csv' => '',
	'day=2/a.csv' => "Tier;ID\ngold;2\n");
is( attach_path($directory),
	'id bigint, name text, day bigint, tier text: (1,Ann,1,) (2,,2,gold)',
	'columns that differ between files, and Hive partition columns');
like(
	attach_path("$directory/day=2/*", q{options => '{"metadata": true}'}),
	qr/_file text, _line bigint: .*a[.]csv,2[)]/,
	'metadata');

is( attach_path(
		write_directory(
			'a.csv' => "id,Fee (\$)\n1,5\n",
			'b.csv' => "id,Fee (%)\n2,50\n")),
	'id bigint, fee bigint, fee_2 bigint: (1,5,) (2,,50)',
	'names that differ in their symbols');

# What determines the types and the escape is in the last row, which any worker may read.
$path = write_file("a,b\n" . "1,x\n" x 20_000 . qq{1.5,"\\"y"\n});
for my $workers (0, 3)
{
	is( scalar run_sql(
			force_workers($workers) . qq{SET rownum.chunk_size = 256;
			SELECT rownum.attach('t', '$path');
			SELECT sum(a), min(b) FROM t}),
		qq{t\n20001.5|"y},
		"the last row counts, with $workers workers");
}

$path = write_file("a,b\n" . "x,1\n" x 20_000 . "TOTAL,7\n");
for my $workers (0, 3)
{
	my (undef, $warning) = run_sql(
		force_workers($workers) . "SET rownum.chunk_size = 256;
		SELECT rownum.attach('t', '$path')");
	like(
		$warning,
		qr/WARNING.*totals.*line 20002/s,
		"a row of totals, with $workers workers");
}

$directory = write_directory(
	'Sales 2024.csv' => $clean,
	'a.csv'          => $clean,
	'a.TSV'          => "x\ty\n",
	'parts/1.csv'    => $clean,
	'parts/2.csv'    => $clean,
	'notes.md'       => 'no table');
my $import = 'FROM SERVER rownum INTO public';
my $tables = q{SELECT string_agg(relname, ' ' ORDER BY relname)
	FROM pg_class WHERE relkind = 'f'};
is( scalar run_sql(
		"IMPORT FOREIGN SCHEMA x $import OPTIONS (path '$directory/'); $tables;
		SELECT count(*) FROM parts"),
	"a a_2 parts sales_2024\n4",
	'import');
like(
	scalar run_sql("IMPORT FOREIGN SCHEMA \"/$long\" $import"),
	qr/truncated.*path/s,
	'a directory name that was truncated');
like(
	scalar run_sql("IMPORT FOREIGN SCHEMA x $import OPTIONS (path '$directory/a.csv')"),
	qr/not a directory/,
	'a file to import');

my $create_guest = qq{CREATE ROLE guest; GRANT CREATE ON SCHEMA public TO guest;
	CREATE SERVER inbox FOREIGN DATA WRAPPER rownum_fdw
		OPTIONS (directory '$directory/parts');};
my $grant_usage = "$create_guest GRANT USAGE ON FOREIGN SERVER inbox TO guest;";
my $inbox = q{options => '{"server": "inbox"}'};
like(
	scalar run_sql("$create_guest SET ROLE guest; SELECT rownum.describe('t', '$path')"),
	qr/pg_read_server_files/,
	'an absolute path requires pg_read_server_files');
like(
	attach_path('1.csv', $inbox, "$create_guest SET ROLE guest;"),
	qr/permission denied for foreign server/,
	'a server requires USAGE');
is(attach_path('1.csv', $inbox, "$grant_usage SET ROLE guest;"),
	attach_content($clean), 'a delegated directory');
like(attach_path('../a.csv', $inbox, "$grant_usage SET ROLE guest;"),
	qr/ERROR.*directory/s, 'a path above the delegated directory');
is( scalar run_sql(
		qq{$grant_usage SET ROLE guest;
		IMPORT FOREIGN SCHEMA "." EXCEPT ("1") FROM SERVER inbox INTO public;
		$tables}),
	'2',
	'import from a delegated directory');

done_testing();
