# Files on which a plausible inference would lose a row or change a value
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use Cwd            qw(abs_path);
use File::Basename qw(dirname);
use File::Path     qw(make_path);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node);
use Test::More;

my $node = start_node('ambiguous_inference');

# Attaches a directory of these files, and returns the messages and the rows.
sub attach_content
{
	my ($files, $options) = @_;
	my $directory = abs_path(PostgreSQL::Test::Utils::tempdir);
	$files = { 'a.csv' => $files } unless ref $files;
	$options //= '{}';
	for my $name (keys %$files)
	{
		make_path(dirname("$directory/$name"));
		append_to_file("$directory/$name", $files->{$name});
	}
	my (undef, $rows, $messages) = $node->psql(
		'postgres', qq{
		BEGIN;
		SELECT rownum.attach('t', '$directory', NULL, '$options') \\gset
		SELECT string_agg(t::text, '') FROM t});
	return join "\n", $messages || (), $rows;
}

for my $case (
	[ 'a NULL marker',  "Ann,NA\nBob,5\n" ],
	[ 'an empty field', "Ann,,x\nBob,5,y\n" ],
	[ 'a non-numeric word',   "1,unknown,2024-01-01\n2,5,2024-01-02\n" ],
	[ 'an amount',      "Ann,\$5.00\nBob,\$6.00\n" ])
{
	like(
		attach_content($case->[1]),
		qr/looks like data/,
		"a first row with $case->[0] is not taken for a header");
}
is(attach_content("a,b\n1,-\n2,\n3,4\n", '{"null": "-"}'),
	'(1,)(2,)(3,4)', 'an empty number is NULL beside the marker that was given');
unlike(attach_content("i,t,a,b\n,,x\n,a,b\n,,y\n"),
	qr/skipping the lines/, 'no table is made that takes a title for its header');
is(attach_content(",name\n0,a\n"),     '(0,a)',   'row labels need no name');
is(attach_content("id,1,2,3\n7,4,5,6\n"), '(7,4,5,6)', 'columns named by numbers');
is(attach_content("id,Na,K\nx,1,2\n"), '(x,1,2)', 'a name may look like a marker');
like(
	attach_content("Report:,Sales\nDate:,2024-01-31\n\nname,n\nAnn,5\n"),
	qr/Line 2: Date:.*\n\(Ann,5\)\z/s,
	'labelled notes as wide as the table');
like(attach_content("price\n1,5\n2,5\n"),
	qr/"delimiter"/, 'a single column of decimal commas names the remedy');
is(attach_content("price\n1,5\n2,5\n", '{"delimiter": ";"}'),
	'(1.5)(2.5)', 'that remedy works');

my $ambiguity_error = qr/decimal separator is not known/;
like(attach_content(qq{a,b\n1.234,"1,50"\n2.345,"2,50"\n3.579,Summe\n}),
	$ambiguity_error, 'decimal commas above a totals row make 1.234 ambiguous');
like(attach_content({ 'a.csv' => "a,b\n1.234,x\n", 'b.csv' => "a;b\n1,5;y\n" }),
	$ambiguity_error, 'a semicolon file does not determine the separators of a comma file');
like(attach_content({ 'a.csv' => "a,b\n1.5,x\n", 'b.csv' => "a;b\n1.234;y\n" }),
	$ambiguity_error, 'a comma file does not determine those of a semicolon file');
is( attach_content(
		{ 'a.csv' => "a,b\n1.5,x\n", 'b.csv' => "a;b\n1.234;y\n" },
		'{"decimal": "."}'),
	'(1.5,x)(1.234,y)',
	'the option determines them');

is(attach_content({ 'k=2/a.csv' => "a\n1\n", 'k=NA/a.csv' => "a\n2\n" }),
	'(1,2)(2,NA)', 'a directory named like a NULL marker');
is(attach_content({ 'k=/a.csv' => "a\n1\n", 'k=2/a.csv' => "a\n2\n" }),
	'(1,"")(2,2)', 'a directory with an empty value');
like(attach_content({ 'k=1.250/a.csv' => "a;b\n1.234,5;x\n" }),
	qr/\(1234\.5,x,1\.250\)\z/, 'a directory has no thousands separators');
like(
	attach_content({ 'a.csv' => "name,city\nAnn,Oslo\n", 'b.csv' => "Bob,Rome\n" }),
	qr/WARNING.*no column in common/,
	'a file that lacks the header');
is(attach_content(q{""}, '{"metadata": true}'), q{}, 'a header of one empty name');
is(attach_content("a,b, ,\n1,2,,\n"), '(1,2)', 'a space is no name');
unlike(attach_content("a;;;;;b\nnote\nnote\n\nA\n\n;;;; ;;;"), qr/skipping the lines/, 'a line of spaces is not a header');

done_testing();
