# A directory of files, and a statement on it for each feature of rownum.  Each
# statement prints one line, which depends on every row, and changes nothing.
package Workload;

use strict;
use warnings;

use Cwd      qw(abs_path);
use Exporter qw(import);
use PostgreSQL::Test::Utils;
use ReaderTest qw(force_workers);

our @EXPORT_OK = qw(create_workload get_read_statements get_write_statements get_spill_settings);

my $SUM = 'SELECT count(*), sum(hashtext(s::text)) FROM';
my $WINDOW = 'SELECT *, row_number() OVER (PARTITION BY id ORDER BY at DESC) AS n FROM inbox';
my $BY_KEY = q{key => 'id', latest_by => 'at'};

# Creates the tables inbox and target, and returns the directory of
# plain.csv, gzip.csv.gz and zstd.csv.zst.
sub create_workload
{
	my ($node, $row_count) = @_;
	my $directory = abs_path(PostgreSQL::Test::Utils::tempdir);
	my %row_filters = (plain => '> 1', gzip => '= 0', zstd => '= 1');

	$node->safe_psql(
		'postgres', "COPY (SELECT i * 7 % ($row_count / 4) AS id, i AS at, md5(i::text) AS note
			FROM generate_series(1, $row_count) i WHERE i % 5 $row_filters{$_})
			TO '$directory/$_.csv' (FORMAT csv, HEADER)") for sort keys %row_filters;
	system_or_bail('gzip', "$directory/gzip.csv");
	system_or_bail('zstd', '-q', '--rm', "$directory/zstd.csv");
	$node->safe_psql(
		'postgres', "
		CREATE FOREIGN TABLE inbox (id int, at int, note text) SERVER rownum OPTIONS (filename '$directory');
		CREATE TABLE target (id int PRIMARY KEY, at int, note text);
		INSERT INTO target SELECT i * 2, 0, 'old' FROM generate_series(1, $row_count / 4) i;
		ANALYZE target;");
	return $directory;
}

sub get_read_statements
{
	my ($directory) = @_;
	return (
		scan => "$SUM inbox s",
		window => "$SUM ($WINDOW) s",
		'sorted window' => "$SUM ($WINDOW ORDER BY id, n) s",
		top => "$SUM ($WINDOW) s WHERE n <= 2",
		'one group' => "$SUM (SELECT at, rank() OVER (ORDER BY note) FROM inbox) s",
		table => "$SUM (SELECT (item).id, row_number FROM rownum.numbered(NULL::target, 'note', 'id')) s",
		numbered => "$SUM rownum.numbered(NULL::inbox, 'id', 'at', output => 'input') s",
		latest => "$SUM (SELECT id, note FROM rownum.latest(NULL::inbox, $BY_KEY)) s",
		merged => "$SUM (SELECT id, note FROM rownum.merged(NULL::target, 'inbox', $BY_KEY)) s",
		describe => "SELECT md5(rownum.describe('t', '$directory'))",
		rejects => "SELECT count(*) FROM rownum.rejects('inbox')",
		verify => "SELECT bool_and(ok) FROM rownum.verify_latest('inbox', $BY_KEY)");
}

sub get_write_statements
{
	my $rolled_back = 'BEGIN; SELECT FROM rownum.%s(%s) OFFSET 1000 \; %s target s; ROLLBACK';
	return map { $_ => sprintf $rolled_back, $_, "'target', 'inbox', $BY_KEY", $SUM } qw(upsert ingest);
}

# Returns SET statements under which small files take many chunks, and spill.
sub get_spill_settings
{
	my ($workers) = @_;
	return force_workers($workers) . "SET work_mem = '128kB'; SET rownum.chunk_size = '32kB'";
}

1;
