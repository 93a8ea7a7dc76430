# The ingest state follows its target through pg_dump, to other OIDs.
use strict;
use warnings;

use Cwd qw(abs_path);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node);
use Test::More;

my $node = start_node('dump_and_restore');
my $inbox = abs_path(PostgreSQL::Test::Utils::tempdir);
my $dumps = PostgreSQL::Test::Utils::tempdir;

sub ingest
{
	my ($target) = @_;
	return "SET ROLE table_owner; SELECT count(*) FROM rownum.ingest('$target', 'inbox',
		'day', 'version', deleted_when => \$\$op = 'D'\$\$);";
}

sub read_applied_files
{
	my ($database) = @_;
	return $node->safe_psql($database,
		q{SELECT * FROM rownum.ingested WHERE target::text ~ 'renamed' ORDER BY file});
}

append_to_file("$inbox/a.csv", "day,version,op\n2024-01-02,1,U\n2024-03-04,1,U\n");
append_to_file("$inbox/b.csv", "day,version,op\n2024-03-04,3,D\n");
$node->safe_psql('postgres', 'CREATE ROLE table_owner LOGIN; CREATE DATABASE original OWNER table_owner');
$node->safe_psql('original', <<"END" . ingest('target') . ingest('other'));
CREATE EXTENSION rownum;
CREATE FOREIGN TABLE inbox (day date, version int, op text) SERVER rownum OPTIONS (filename '$inbox');
GRANT SELECT ON inbox TO table_owner;
SET ROLE table_owner;
CREATE TABLE target (day date PRIMARY KEY, version int);
CREATE TABLE other (LIKE target);
END
$node->safe_psql('original', 'ALTER TABLE target RENAME TO renamed');
my $applied_files = read_applied_files('original');
like($applied_files, qr/a\.csv.*\n.*b\.csv/, 'the state follows a rename');

# Older than the deletion of its first key
append_to_file("$inbox/late.csv", "day,version,op\n2024-03-04,2,U\n2024-04-03,2,U\n");

my %options = (
	whole => [],
	by_owner => ['--username=table_owner'],
	without_other => ['--exclude-table=other']);

for my $copy (sort keys %options)
{
	$node->safe_psql('postgres', "CREATE DATABASE $copy OWNER table_owner");
	$node->command_ok(
		[ 'pg_dump', '--format=custom', "--file=$dumps/$copy", @{ $options{$copy} }, 'original' ],
		"$copy: dump");
	$node->command_ok([ 'pg_restore', '--jobs=2', "--dbname=$copy", "$dumps/$copy" ],
		"$copy: restore");

	is(read_applied_files($copy), $applied_files, "$copy: the state is the same");
	is($node->safe_psql($copy, "SET DateStyle = 'SQL, DMY';" . ingest('renamed')),
		1, "$copy: only the new file is applied");
	is($node->safe_psql($copy, 'TABLE renamed ORDER BY day'),
		"2024-01-02|1\n2024-04-03|2", "$copy: the deleted key stays deleted");

	$node->safe_psql($copy,
		'SET ROLE table_owner; DROP TABLE renamed; CREATE TABLE renamed (day date, version int)');
	is($node->safe_psql($copy, ingest('renamed')),
		3, "$copy: the state is dropped with its target");
}

done_testing();
