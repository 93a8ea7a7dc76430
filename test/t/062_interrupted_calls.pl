# An error, a cancel or a crash in mid-call leaves the target and the ingest
# state as they were, and the next call does the whole job.
use strict;
use warnings;

use Cwd qw(abs_path);
use IPC::Run;
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node);
use Test::More;

my $node = start_node('interrupted_calls');
$node->append_conf('postgresql.conf', 'restart_after_crash = on');
$node->reload;

my $inbox = abs_path(PostgreSQL::Test::Utils::tempdir);
my $arguments = q{'target', 'inbox', 'id', 'version', deleted_when => $$op = 'D'$$};
my %calls = map { $_ => "SELECT count(*) FROM rownum.$_($arguments)" } qw(ingest upsert);

sub run_sql { my ($sql) = @_; return $node->safe_psql('postgres', $sql); }

sub deliver_files
{
	my ($name, @rows) = @_;
	append_to_file("$inbox/$name.csv", join "\n", 'id,version,op', @rows, '');
	return;
}

sub get_rows { return run_sql(q{SELECT string_agg(t::text, ' ' ORDER BY id) FROM target t}); }
sub get_rows_and_log { return get_rows() . run_sql('SELECT * FROM rownum.ingested ORDER BY file'); }

run_sql(<<"END");
CREATE TABLE target (id int PRIMARY KEY, version int);
CREATE FOREIGN TABLE inbox (id int, version int, op text) SERVER rownum OPTIONS (filename '$inbox');
CREATE FUNCTION inject_failure() RETURNS trigger LANGUAGE plpgsql AS
	\$\$BEGIN EXECUTE current_setting('test.injected_sql'); RETURN NULL; END\$\$;
CREATE TRIGGER inject_failure AFTER INSERT ON target FOR EACH ROW
	WHEN (NEW.id = 5 AND current_setting('test.injected_sql', true) <> '') EXECUTE FUNCTION inject_failure();
END
deliver_files('a', '1,1,U', '2,1,U', '3,1,U');
run_sql($calls{ingest});

# The failure comes in the last file, when the one before it has been applied.
deliver_files('b', '1,2,U', '2,2,D', '4,2,U');
deliver_files('c', '3,3,U', '5,3,U');
my $before = get_rows_and_log();

# Starts a call, passes its backend's PID to $interrupt once it has reached the
# trigger, and returns what psql then reports.
sub interrupt_call
{
	my ($call, $interrupt) = @_;
	my $sleeper = q{FROM pg_stat_activity WHERE wait_event = 'PgSleep'};
	my $psql = IPC::Run::start(
		[
			'psql', '-Xq', '-d', $node->connstr('postgres'),
			'-c', "SET test.injected_sql = 'SELECT pg_sleep(600)'", '-c', $call
		],
		'>&', \my $output,
		IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));
	$node->poll_query_until('postgres', "SELECT count(*) = 1 $sleeper")
	  or die 'the call did not reach the trigger';
	is(get_rows_and_log(), $before, 'a reader sees nothing of a call in progress');
	$interrupt->(run_sql("SELECT pid $sleeper"));
	$psql->finish;
	return $output;
}

sub cancel_backend { my ($pid) = @_; return run_sql("SELECT pg_cancel_backend($pid)"); }

sub crash_backend
{
	my ($pid) = @_;

	# The unfinished work must be on disk, for recovery to have to disregard it.
	run_sql('CHECKPOINT');
	my $offset = -s $node->logfile;
	system_or_bail('pg_ctl', 'kill', 'KILL', $pid);
	$node->wait_for_log(qr/ready to accept connections/, $offset);
	return;
}

for my $name (sort keys %calls)
{
	my (undef, undef, $error) =
	  $node->psql('postgres', "SET test.injected_sql = 'SELECT 1 / 0'; $calls{$name}");
	like($error, qr/division by zero/, "$name fails with its trigger");
	is(get_rows_and_log(), $before, "an error in $name changes nothing");

	like(interrupt_call($calls{$name}, \&cancel_backend), qr/canceling statement/, "$name is canceled");
	is(get_rows_and_log(), $before, "a cancel of $name changes nothing");

	like(interrupt_call($calls{$name}, \&crash_backend), qr/connection to server was lost/, "$name is killed");
	is(get_rows_and_log(), $before, "a crash in $name changes nothing");
}

deliver_files('d', '6,never,U');
my (undef, undef, $error) = $node->psql('postgres', $calls{ingest});
like($error, qr/d\.csv/, 'an invalid file is named');
is(get_rows_and_log(), $before, 'an invalid file blocks the files before it');
unlink "$inbox/d.csv" or die "could not remove d.csv: $!";

is(run_sql("BEGIN; $calls{ingest}; ROLLBACK; $calls{ingest}; $calls{ingest}"),
	"2\n2\n0", 'the files stay new until a call commits');
is(get_rows(), '(1,2) (3,3) (4,2) (5,3)', 'the rerun does the whole job');

$node->stop('immediate');
$node->start;
deliver_files('late', '2,1,U');
is(run_sql($calls{ingest}), 1, 'applied files stay in the log after a crash');
is(get_rows(), '(1,2) (3,3) (4,2) (5,3)', 'tombstones survive it too');

done_testing();
