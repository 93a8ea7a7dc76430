# The examples of the README and of each page run as they are written, with
# examples/data for /data, and the pages' links are valid.
#
# The rows that a page's sql blocks return must match test/expected/manual/PAGE.out.
# The actual rows are written to PAGE.out in the log directory; after changing an
# example, review that file and copy it.
use strict;
use warnings;

use File::Basename qw(basename dirname);
use File::Temp     qw(tempdir);
use Manual         qw(get_examples);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node);
use Test::More;

my $node = start_node('manual');
local $ENV{PGPORT} = $node->port;

# IMPORT FOREIGN SCHEMA needs a short path, and ingest skips recently modified files.
my $data_directory = tempdir(CLEANUP => 1);
system_or_bail('cp', '-R', 'examples/data/.', $data_directory);
utime 0, 0, glob "$data_directory/inbox/*";

my ($readme_block) = get_examples('README.md', 'sql');
my $SCAN_FOREIGN_TABLES = q{
	RESET ROLE;
	\o /dev/null
	SELECT format('SELECT count(t::text) FROM %s t', ftrelid::regclass) FROM pg_foreign_table \gexec};

# Sorts the rows of each result in psql's $output, as most examples specify no order.
sub sort_result_rows
{
	my ($output) = @_;
	my $sorted = '';
	while ($output =~ /(.*\n)((?:.*\n)*?)\(\d+ rows?\)\n/g)
	{
		my ($column_names, $rows) = ($1, $2);
		$sorted .= join '', "-- $column_names", sort split /^/m, $rows;
	}
	return $sorted;
}

# Runs a block of $page, and returns its rows, with column names, if it is SQL.
sub run_block
{
	my ($page, $language, $text) = @_;
	my $name = "$page: " . ($text =~ /(\S.{0,50})/)[0];

	$text =~ s{(?<=[ '"])/data\b}{$data_directory}g;
	$text =~ s{/etc/}{$data_directory/}g;
	if ($language ne 'sql')
	{
		command_ok([ 'sh', '-ec', $text =~ s{^[ */\d]+}{}r ], $name);
		return '';
	}
	my ($status, $rows, $errors) = $node->psql('mydb', "\\pset tuples_only off\n$text$SCAN_FOREIGN_TABLES");

	# examples/data/inbox has this redelivery on purpose.
	$errors =~ s{^.*NOTICE:  skipping redelivered file ".*/delivery-4\.csv"\nDETAIL: .*\n?}{}m;
	is("$status $errors", '0 ', $name);

	# A later block may run this one as a file.
	unlink "$data_directory/update-accounts.sql";
	append_to_file("$data_directory/update-accounts.sql", $text);
	return sort_result_rows("$rows\n" =~ s{\Q$data_directory\E}{/data}gr);
}

sub check_examples
{
	my ($page, @blocks) = @_;
	my $file = basename($page, '.md') . '.out';
	my ($expected_path, $actual_path) = ("test/expected/manual/$file", "$PostgreSQL::Test::Utils::log_path/$file");

	$node->safe_psql('postgres', 'DROP DATABASE IF EXISTS mydb; CREATE DATABASE mydb');

	# A page continues from the README, unless it creates the extension itself.
	run_block($page, @$readme_block) if $blocks[0][1] !~ /CREATE EXTENSION/;
	append_to_file($actual_path, join '', map { run_block($page, @$_) } @blocks);

	# A page whose examples return no rows needs no expected file.
	my ($differences, $errors) = run_command([ qw(diff --unified --new-file), $expected_path, $actual_path ]);
	return is($differences . $errors, '', "$page: the examples return the expected rows");
}

sub list_anchors
{
	my ($page) = @_;
	return map { lc(s/[^\w -]//gr) =~ tr/ /-/r } slurp_file($page) =~ /^#+ (.*)/gm;
}

sub is_valid_link
{
	my ($page, $link) = @_;
	my ($file, $anchor) = split /#/, $link;
	$file = $file eq '' ? $page : dirname($page) . "/$file";
	return -e $file && (!$anchor || grep { $_ eq $anchor } list_anchors($file));
}

for my $page (glob '*.md docs/*.md')
{
	# Other commands build, install or measure, and have their own tests, as does the sharding page.
	my @blocks = grep { $_->[0] ne 'sh' || $_->[1] =~ /^rownum_verify/ } get_examples($page, qw(sql sh crontab));

	check_examples($page, @blocks) if @blocks && $page !~ /sharding/;
	is(join(' ', grep { !is_valid_link($page, $_) } slurp_file($page) =~ /\]\(([^)]+)\)/g), '', "$page: links");
}
ok(index(slurp_file('README.md'), "($_)") > 0, "the README lists $_") for glob 'docs/*.md';

done_testing();
