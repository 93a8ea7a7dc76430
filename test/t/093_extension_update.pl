# A database that 0.1.0 wrote works after ALTER EXTENSION UPDATE, after a
# restore of its dump, and as a publisher.
#
# FIRST_RELEASE_INSTALL is the prefix of a PostgreSQL that has rownum 0.1.0.
use strict;
use warnings;

use Cwd qw(abs_path);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

plan skip_all => 'FIRST_RELEASE_INSTALL is not set; scripts/test builds 0.1.0 from the git history'
  unless $ENV{FIRST_RELEASE_INSTALL};

my $inbox = abs_path(PostgreSQL::Test::Utils::tempdir);
my $dump = PostgreSQL::Test::Utils::tempdir . '/dump.sql';

my $INGEST = q{SELECT regexp_replace(file, '.*/', ''), inserted, stale
	FROM rownum.ingest('accounts', 'inbox', 'id', 'version', deleted_when => $$op = 'D'$$);};
my $READ_OBJECTS = q{
	SELECT count(*) FROM inbox WHERE _file ~ '/[ab].csv';
	SELECT id, version FROM newest WHERE id IN ('kept', 'other') ORDER BY id;
	SELECT count_merged();};
my $READ_LOG = q{SELECT target, file, applied_at, applied_by, read, inserted, deleted
	FROM rownum.ingested WHERE file !~ '/c.csv' ORDER BY file};

# Each member of the extension, with all that defines it
my $DESCRIBE_EXTENSION = q{
	SELECT pg_describe_object(classid, objid, 0), obj_description(objid, classid::regclass::name),
		(SELECT (pg_get_functiondef(oid), proacl) FROM pg_proc WHERE (tableoid, oid) = (classid, objid)),
		(SELECT (relpersistence, relreplident, relacl, pg_get_viewdef(oid),
				ARRAY(SELECT (attname, atttypid::regtype, attnotnull) FROM pg_attribute
					  WHERE attrelid = objid AND attnum > 0 ORDER BY attnum))
			FROM pg_class WHERE (tableoid, oid) = (classid, objid))
	FROM pg_depend JOIN pg_extension e ON e.oid = refobjid
	WHERE deptype = 'e' AND extname = 'rownum' ORDER BY 1;
	SELECT extversion, extconfig::regclass[], extcondition FROM pg_extension WHERE extname = 'rownum'};

sub write_csv
{
	my ($name, @rows) = @_;
	append_to_file("$inbox/$name", join '', map { "$_\n" } 'op,id,version', @rows);
	return;
}

write_csv('a.csv', 'U,kept,1', 'U,gone,1', 'U,other,1');
write_csv('b.csv', 'U,kept,2', 'D,gone,5', 'D,back,5');
write_csv('copy.csv', 'U,kept,1', 'U,gone,1', 'U,other,1');

my $old = PostgreSQL::Test::Cluster->new('old', install_path => $ENV{FIRST_RELEASE_INSTALL});
$old->init(extra => [qw(--encoding=UTF8 --locale=C)], allows_streaming => 'logical');
$old->start;
$old->safe_psql('postgres', 'CREATE ROLE tenant; CREATE DATABASE updated');
$old->safe_psql('updated', <<"END" . $INGEST);
CREATE EXTENSION rownum;
SELECT rownum.attach('inbox', '$inbox');
ALTER FOREIGN TABLE inbox ADD COLUMN IF NOT EXISTS _file text;
CREATE DOMAIN account_id AS text;
CREATE TABLE accounts (id account_id PRIMARY KEY, version bigint);
GRANT ALL ON accounts, inbox TO tenant;
CREATE VIEW newest AS SELECT id, version FROM rownum.latest(NULL::inbox, 'id', 'version');
CREATE FUNCTION count_merged() RETURNS bigint BEGIN ATOMIC
	SELECT count(*) FROM rownum.merged(NULL::accounts, 'accounts', 'id', 'version') WHERE id IN ('kept', 'other');
END;
END
is($old->safe_psql('updated', q{SELECT extversion FROM pg_extension WHERE extname = 'rownum'}),
	'0.1.0', 'the database is written by 0.1.0');
my $expected_objects = $old->safe_psql('updated', $READ_OBJECTS);
my $expected_log = $old->safe_psql('updated', $READ_LOG);
like($expected_log, qr/^.*a\.csv.*\n.*b\.csv.*$/, '0.1.0 has applied two files and skipped a copy');
$old->command_ok([ 'pg_dump', "--file=$dump", 'updated' ], 'dump under 0.1.0');
$old->safe_psql('postgres', "CREATE DATABASE $_ TEMPLATE updated") for qw(tenants publisher subscriber);
$old->safe_psql('tenants', 'CREATE UNLOGGED TABLE child () INHERITS (accounts)');
$old->safe_psql('publisher', q{CREATE PUBLICATION everything FOR ALL TABLES});
$old->stop;
$old->backup_fs_cold('backup');

my $node = PostgreSQL::Test::Cluster->new('new');
$node->init_from_backup($old, 'backup');
$node->start;

is($node->safe_psql('updated', $READ_OBJECTS), $expected_objects, 'before the update: queries work');
is($node->safe_psql('updated', $READ_LOG), $expected_log, 'before the update: the log is readable');
like(($node->psql('updated', $_))[2], qr/HINT:  Run ALTER EXTENSION rownum UPDATE/, 'before the update: a call asks for it')
  for $INGEST, q{SELECT rownum.forget('accounts')};
is( $node->safe_psql(
		'updated', q{BEGIN; ALTER TABLE accounts OWNER TO tenant;
		SELECT relowner::regrole FROM rownum.ingest_records JOIN pg_class ON oid = files;
		DROP TABLE accounts CASCADE; SELECT count(*) FROM rownum.ingest_records; ROLLBACK}),
	"tenant\n0",
	'before the update: the state follows its target');

$node->safe_psql($_, 'ALTER EXTENSION rownum UPDATE') for qw(updated tenants);
$node->safe_psql('postgres', 'CREATE EXTENSION rownum; CREATE DATABASE restored');
$node->safe_psql('restored', slurp_file($dump));
is($node->safe_psql('updated', $DESCRIBE_EXTENSION), $node->safe_psql('postgres', $DESCRIBE_EXTENSION),
	'an updated and a fresh installation have the same objects');
is($node->safe_psql($_, $INGEST), '', "$_: no file is applied again") for qw(updated restored);

write_csv('c.csv', 'U,gone,4', 'U,back,6');
for my $database (qw(updated restored))
{
	is($node->safe_psql($database, $READ_OBJECTS), $expected_objects, "$database: dependent objects work");
	is($node->safe_psql($database, $INGEST), 'c.csv|1|1', "$database: tombstones apply");
	is($node->safe_psql($database, $READ_LOG), $expected_log, "$database: the log is kept");
	is($node->safe_psql($database, 'TABLE accounts ORDER BY id'), "back|6\nkept|2\nother|1", "$database: the rows");
}

is($node->safe_psql('tenants', 'TABLE rownum.crash_markers'), 'accounts', 'the update adds crash markers');
is( $node->safe_psql(
		'tenants', "ALTER TABLE accounts ENABLE ROW LEVEL SECURITY; CREATE POLICY all_rows ON accounts USING (true);
		SET ROLE tenant; $INGEST"),
	'c.csv|1|1',
	'state from 0.1.0 applies under row-level security');

# The subscriber has the tables of 0.1.0, but not the row that attaches them.
my $connection = $node->connstr('publisher') =~ s/'//gr;
$node->safe_psql('publisher', q{SELECT pg_create_logical_replication_slot('changes', 'pgoutput')});
$node->safe_psql(
	'subscriber', "DELETE FROM rownum.ingest_records;
	CREATE SUBSCRIPTION changes CONNECTION '$connection' PUBLICATION everything WITH (create_slot = false, copy_data = false)");
$node->safe_psql($_, 'ALTER EXTENSION rownum UPDATE') for qw(publisher subscriber);
my ($step) = ($node->psql('publisher', $INGEST))[2] =~ /(SELECT rownum\.prepare_ingest.*;)/;
ok($step, 'published state is not migrated without a step');
$node->safe_psql($_, $step) for qw(subscriber publisher);
is($node->safe_psql('publisher', $INGEST), 'c.csv|1|1', 'published state is kept by the step');
ok($node->poll_query_until('subscriber', 'SELECT count(*) = 3 FROM rownum.ingested'), 'the subscriber applies the changes');
is($node->safe_psql('subscriber', 'TABLE accounts ORDER BY id'), "back|6\nkept|2\nother|1", 'the subscriber has the rows');

append_to_file("$inbox/a.csv", "U,appended,1\n");
is($node->safe_psql($_, $INGEST . $INGEST), 'a.csv|1|2', "$_: a file that has grown is read whole, once") for qw(updated restored);

done_testing();
