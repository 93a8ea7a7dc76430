# Tables and ingest state survive pg_upgrade, work on a standby, and
# are dropped with the extension.
#
# OLD_INSTALL is the prefix of the PostgreSQL to upgrade from, if not this one.
use strict;
use warnings;

use Cwd qw(abs_path);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;
use Workload qw(create_workload get_read_statements get_write_statements get_spill_settings);

my @INITDB = qw(--encoding=UTF8 --locale=C --data-checksums);
my $INGEST = q{SELECT count(*) FROM rownum.ingest('kept', 'inbox', 'id', 'at', deleted_when => 'id % 10 = 0')};
my $INGEST_STATE = 'SELECT * FROM rownum.ingested ORDER BY file';
my $OBJECTS = join ' UNION ALL ',
  map { "SELECT pg_describe_object('pg_$_'::regclass, oid, 0) FROM pg_$_ WHERE oid >= 16384" }
  qw(class type proc namespace cast event_trigger foreign_data_wrapper foreign_server extension);

my $old = PostgreSQL::Test::Cluster->new('old', install_path => $ENV{OLD_INSTALL} || undef);
$old->init(extra => \@INITDB);
$old->start;
note 'upgrading from ', $old->safe_psql('postgres', 'SHOW server_version');
$old->safe_psql('postgres', 'CREATE EXTENSION rownum');
my $directory = create_workload($old, 8000);
my %reads = get_read_statements($directory);
my %expected = map { $_ => $old->safe_psql('postgres', $reads{$_}) } keys %reads;
$old->safe_psql('postgres', "CREATE TABLE kept (LIKE target); $INGEST");
my $applied = $old->safe_psql('postgres', $INGEST_STATE);
$old->stop;

my $new = PostgreSQL::Test::Cluster->new('new');
$new->init(extra => \@INITDB, allows_streaming => 1);
command_ok(
	[
		'env', '--chdir', $new->basedir, 'pg_upgrade', '--no-sync', '--socketdir', $new->host,
		'--old-datadir', abs_path($old->data_dir), '--old-bindir', $old->config_data('--bindir'), '--old-port', $old->port,
		'--new-datadir', abs_path($new->data_dir), '--new-bindir', $new->config_data('--bindir'), '--new-port', $new->port
	],
	'pg_upgrade');
$new->start;
is($new->safe_psql('postgres', $INGEST_STATE), $applied, 'the ingest state is kept');
is($new->safe_psql('postgres', $INGEST), 0, 'no file is applied again');
append_to_file("$directory/late.csv", "id,at,note\n10,0,older than its deletion\n");
is($new->safe_psql('postgres', ($INGEST =~ s/id % 10 = 0/false/r) . '; SELECT count(*) FROM kept WHERE id = 10'),
	"1\n0", 'a deleted key stays deleted');
unlink "$directory/late.csv";

$new->backup('backup');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($new, 'backup', has_streaming => 1);
$standby->start;
for my $name (sort keys %reads)
{
	is($new->safe_psql('postgres', $reads{$name}), $expected{$name}, "$name after the upgrade");
	is($standby->safe_psql('postgres', get_spill_settings($_) . "; $reads{$name}"),
		$expected{$name}, "$name on a standby, with $_ workers")
	  for 0, 2;
}
is($standby->safe_psql('postgres', $INGEST_STATE), $new->safe_psql('postgres', $INGEST_STATE), 'a standby shows the ingest state');
my %writes = (get_write_statements(), attach => "SELECT rownum.attach('t', '$directory')", forget => q{SELECT rownum.forget('kept')});
like(($standby->psql('postgres', $writes{$_}))[2], qr/in a read-only transaction/, "a standby rejects $_")
  for sort keys %writes;
$standby->stop;

is( $new->safe_psql(
		'postgres', q{
		SELECT pg_describe_object(classid, objid, 0) FROM pg_depend d
		WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'rownum')
		  AND NOT EXISTS (SELECT FROM pg_description WHERE (classoid, objoid) = (classid, objid))
		  AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (d.classid, d.objid, 'i'))}),
	'', 'every object has a comment');

$new->safe_psql('postgres', 'DROP EXTENSION rownum CASCADE');
is($new->safe_psql('postgres', 'SELECT count(*) FROM kept'), 1800, 'a target outlives the extension');
is($new->safe_psql('postgres', "DROP TABLE kept, target; $OBJECTS"), '', 'nothing else does');
is($new->safe_psql('postgres', "CREATE EXTENSION rownum; DROP EXTENSION rownum; $OBJECTS"),
	'', 'an unused extension is dropped without CASCADE');

done_testing();
