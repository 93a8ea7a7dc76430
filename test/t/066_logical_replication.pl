# Ingest state never stops a logical replication subscriber.
use strict;
use warnings;

use Cwd qw(abs_path);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $inbox = abs_path(PostgreSQL::Test::Utils::tempdir);
my $node = PostgreSQL::Test::Cluster->new('logical_replication');
$node->init(extra => [qw(--encoding=UTF8 --locale=C)], allows_streaming => 'logical');
$node->append_conf('postgresql.conf', "wal_retrieve_retry_interval = 20ms\nwal_writer_delay = 10ms\n");
$node->start;

my $file_count = 0;
my $sync_count = 0;

sub write_csv
{
	my @rows = @_;
	append_to_file(sprintf('%s/%02d.csv', $inbox, ++$file_count), join '', map { "$_\n" } 'op,id,version', @rows);
	return;
}

sub format_ingest
{
	my ($target, $latest_by) = @_;
	$latest_by //= 'version';
	return "SELECT count(*) FROM rownum.ingest('$target', 'inbox', 'id', '$latest_by', deleted_when => \$\$op = 'D'\$\$);";
}

sub run_on_both_sides
{
	my ($sql) = @_;
	$node->safe_psql($_, $sql) for qw(subscriber publisher);
	return;
}

# A row that is written last arrives only if all earlier changes were applied.
sub check_replication
{
	my ($name) = @_;
	$node->safe_psql('publisher', 'INSERT INTO heartbeats VALUES (' . ++$sync_count . ')');
	ok($node->poll_query_until('subscriber', "SELECT max(number) = $sync_count FROM heartbeats"), "$name: the subscriber runs");
	return;
}

# Expects the call to fail, runs the step that it names, and repeats the call.
sub ingest_after_step
{
	my ($sql, $name) = @_;
	my ($step) = ($node->psql('publisher', $sql))[2] =~ /then on the publisher: (SELECT .*;)/;
	ok($step, "$name: the call names a step") or return;
	run_on_both_sides($step);
	cmp_ok($node->safe_psql('publisher', $sql), '>', 0, "$name: the call works after the step");
	check_replication($name);
	return;
}

$node->safe_psql('postgres', 'CREATE DATABASE publisher; CREATE DATABASE subscriber; CREATE ROLE loader');
run_on_both_sides('CREATE TABLE heartbeats (number int); CREATE TABLE target (id text PRIMARY KEY, version int)');
my $connection = $node->connstr('publisher') =~ s/'//gr;
$node->safe_psql(
	'publisher', q{CREATE PUBLICATION everything FOR ALL TABLES;
	SELECT pg_create_logical_replication_slot('changes', 'pgoutput')});
$node->safe_psql('subscriber',
	"CREATE SUBSCRIPTION changes CONNECTION '$connection' PUBLICATION everything
	WITH (create_slot = false, copy_data = false, binary = true)");

my $SET_UP = "CREATE EXTENSION rownum;
	CREATE FOREIGN TABLE inbox (op text, id text, version int) SERVER rownum OPTIONS (filename '$inbox');";
write_csv('U,a,1', 'D,b,5', 'D,c,5');
is( $node->safe_psql(
		'publisher', $SET_UP
		  . 'CREATE TEMP TABLE scratch (LIKE target); CREATE UNLOGGED TABLE staging (LIKE target INCLUDING ALL);'
		  . format_ingest('scratch')
		  . format_ingest('staging')
		  . 'DROP TABLE scratch'),
	"1\n1",
	'temporary and unlogged targets need no step');
isnt($node->psql('publisher', format_ingest('target')), 0, 'a published target does');
check_replication('without the extension');

$node->safe_psql('subscriber', $SET_UP);
ingest_after_step(format_ingest('target'), 'first call');

# From here on the state is replicated too.
$node->safe_psql('subscriber', 'ALTER SUBSCRIPTION changes REFRESH PUBLICATION');
$node->poll_query_until('subscriber', q{SELECT bool_and(srsubstate IN ('r', 's')) FROM pg_subscription_rel})
  or BAIL_OUT('the state tables were not copied');
write_csv('U,b,6', 'D,a,2');
$node->safe_psql('publisher', format_ingest('target'));
check_replication('a tombstone is removed');
is($node->safe_psql('subscriber', 'SELECT count(*) FROM rownum.ingested'), 2, 'the subscriber lists each file once');
is($node->safe_psql('subscriber', format_ingest('target')), 0, 'the subscriber could take over: files');
write_csv('U,a,1', 'U,c,4');
is($node->safe_psql('subscriber', 'BEGIN;' . format_ingest('target') . 'TABLE target; ROLLBACK'),
	"1\nb|6", 'the subscriber could take over: tombstones');

run_on_both_sides(
	q{ALTER TABLE target RENAME version TO revision; ALTER TABLE target ALTER revision TYPE bigint;
	ALTER FOREIGN TABLE inbox ADD revision bigint OPTIONS (column_name 'version'), DROP version});
ingest_after_step(format_ingest('target', 'revision'), 'altered target');

is($node->safe_psql('publisher', q{SELECT FROM rownum.forget('target');} . format_ingest('target', 'revision')),
	3, 'forget needs no step');
check_replication('forget');
is($node->safe_psql('subscriber', 'SELECT count(*) FROM rownum.ingested'), 3, 'forget reaches the subscriber');
$node->safe_psql('subscriber', q{SELECT rownum.forget('target')});
$node->safe_psql('publisher', q{SELECT rownum.forget('target')});
check_replication('forget on the subscriber');

$node->safe_psql('subscriber', 'CREATE TABLE staging (id text PRIMARY KEY, revision int)');
$node->safe_psql('publisher', 'ALTER TABLE staging SET LOGGED; ALTER TABLE staging RENAME version TO revision');
ingest_after_step(format_ingest('staging', 'revision'), 'SET LOGGED');
$node->safe_psql('publisher', 'DROP TABLE staging');
check_replication('DROP TABLE');

$node->safe_psql(
	'postgres', $SET_UP . q{CREATE TABLE first (id text, version int); CREATE TABLE second (LIKE first);
	CREATE PUBLICATION data FOR TABLES IN SCHEMA public});
is($node->safe_psql('postgres', format_ingest('first')), 3, 'a publication of another schema needs no step');
like(
	($node->psql('postgres', 'CREATE PUBLICATION state FOR TABLES IN SCHEMA rownum;' . format_ingest('second')))[2],
	qr/publication "state" includes/,
	'a publication of schema rownum does');

my $used_name = $node->safe_psql('postgres', 'SELECT relname FROM rownum.ingest_records JOIN pg_class ON oid = files');
my $PREPARE = q{SELECT rownum.prepare_ingest('second', 'id', 'version', '{%s,t_1_sightings,t_1_deleted_keys,t_1_summary}')};
for my $case (
	[ sprintf($PREPARE, 'ingest_records'), qr/invalid name "ingest_records"/ ],
	[ sprintf($PREPARE, '""'), qr/invalid name ""/ ],
	[ sprintf($PREPARE, 'a,b'), qr/expected 4 names/ ],
	[ sprintf($PREPARE, $used_name), qr/cannot hold the ingest state of "second"/ ],
	[ 'GRANT ALL ON second TO loader; SET ROLE loader;' . sprintf($PREPARE, 't_1_files'), qr/must be owner/ ])
{
	like(($node->psql('postgres', $case->[0]))[2], $case->[1], "prepare_ingest: $case->[1]");
}

done_testing();
