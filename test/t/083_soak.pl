# Sixteen clients mix queries and writes while another cancels them at random.
# Every answer must be correct, and no backend may grow.
#
# ROWNUM_TEST_SECONDS is its minimum duration.
use strict;
use warnings;

use JSON::PP   qw(decode_json encode_json);
use List::Util qw(max sum);
use POSIX      qw(WNOHANG);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node write_file define_table);
use Session;
use Test::More;
use Time::HiRes qw(sleep time);
use Workload    qw(create_workload get_read_statements get_write_statements get_spill_settings);

my $CLIENTS = 16;
my $MIN_SAMPLE_COUNT = 16;
my $MAX_GROWTH_KILOBYTES = 2048;
my $seconds = $ENV{ROWNUM_TEST_SECONDS} // 10;

my $node = start_node('soak');
$node->append_conf('postgresql.conf', "max_connections = 40\nshared_buffers = 64MB\nlog_statement = none");
$node->restart;
my $reports = PostgreSQL::Test::Utils::tempdir;
my %statements = (get_read_statements(create_workload($node, 8000)), get_write_statements());

# Create the state tables, or each rolled-back ingest would grow the catalog cache.
$node->safe_psql('postgres',
	define_table(write_file("id,at\n0,0\n"), 'id int, at int') . q{SELECT FROM rownum.ingest('target', 't', 'id', 'at')});
my %expected = map { $_ => $node->safe_psql('postgres', $statements{$_}) } keys %statements;

# This one commits.  Each call gives all rows one version, so a partial commit is detected.
$node->safe_psql(
	'postgres', q{
	CREATE TABLE live (id int PRIMARY KEY, at bigint);
	CREATE VIEW newer AS SELECT id, txid_current() AS at FROM inbox});
$statements{commit} = q{SELECT FROM rownum.upsert('live', 'newer', 'id', 'at', older => 'replace') OFFSET 1 \;
	SELECT count(*), count(DISTINCT at) FROM live};
$expected{commit} = '2000|1';
my @names = sort keys %statements;

sub retry_until_uncanceled
{
	my ($session, $action) = @_;
	my $result;
	do { $result = $session->$action } while $result =~ /canceling statement/;
	return $result;
}

# Memory is sampled only after every statement has run once and filled the caches.
sub run_client
{
	my ($number) = @_;
	my $session = Session->new($node, get_spill_settings($number % 3));
	my %report = (correct => 0, canceled => 0, failures => [], memory => []);

	srand $number;
	$session->run($statements{$_}) for @names;
	$session->run(q{SET application_name = 'soak'});
	for (my $end = time + $seconds; time < $end || @{ $report{memory} } < $MIN_SAMPLE_COUNT;)
	{
		my $name = $names[ rand @names ];
		my $output = $session->run($statements{$name});

		if ($output eq $expected{$name}) { $report{correct}++ }
		elsif ($output =~ /canceling statement due to user request/)
		{
			$report{canceled}++;
			1 while $session->run('ROLLBACK') =~ /canceling statement/;
		}
		else { push @{ $report{failures} }, "$name: $output" }
		push @{ $report{memory} }, retry_until_uncanceled($session, 'measure_memory_kilobytes');
	}
	$session->end;
	return append_to_file("$reports/$number", encode_json(\%report));
}

# A child must not run the parent's cleanup, which would stop the server.
my %running;
for my $number (1 .. $CLIENTS)
{
	my $pid = fork // die "could not fork: $!";
	POSIX::_exit(eval { run_client($number); 1 } ? 0 : print STDERR $@) if $pid == 0;
	$running{$pid} = 1;
}
my $canceler = Session->new($node);
while (%running)
{
	$canceler->run(
		q{SELECT pg_cancel_backend(pid) FROM (SELECT pid FROM pg_stat_activity
		  WHERE application_name = 'soak' AND leader_pid IS NULL ORDER BY random() LIMIT 1) s});
	sleep 0.1;
	delete @running{ grep { waitpid($_, WNOHANG) != 0 } keys %running };
}

# Returns the mean of the last quarter of @samples less that of the second quarter.
sub compute_growth
{
	my @samples = @_;
	die "expected $MIN_SAMPLE_COUNT memory samples, not " . @samples if @samples < $MIN_SAMPLE_COUNT;
	my $quarter = int(@samples / 4);
	return (sum(@samples[ -$quarter .. -1 ]) - sum(@samples[ $quarter .. 2 * $quarter - 1 ])) / $quarter;
}

my @reports = map { decode_json(slurp_file($_)) } glob "$reports/*";
my ($correct, $canceled) = map { my $count = $_; sum map { $_->{$count} } @reports } qw(correct canceled);
my $growth = int max map { compute_growth(@{ $_->{memory} }) } @reports;
note "in $seconds seconds: $correct correct, $canceled canceled, and no backend grew by more than $growth kB";

is(scalar @reports, $CLIENTS, 'every client kept its connection');
is(join("\n", map { @{ $_->{failures} } } @reports), '', 'every answer was correct');
ok($correct > 0 && $canceled > 0, 'some statements finished, and some were canceled');
cmp_ok($growth, '<', $MAX_GROWTH_KILOBYTES, 'memory is flat');
is($canceler->list_leaked_resources, '', 'no temporary file is left');
unlike(slurp_file($node->logfile), qr/terminated by signal|leak|deadlock/, 'the log has no crash, leak or deadlock');
$canceler->end;

# As a control, a backend that retains 512kB for each statement must exceed the limit.
my $leaking_session = Session->new($node);
my @leaking_samples;
for my $number (1 .. $MIN_SAMPLE_COUNT)
{
	$leaking_session->run("SELECT FROM set_config('soak.leak_$number', repeat('x', 512 * 1024), false)");
	push @leaking_samples, $leaking_session->measure_memory_kilobytes;
}
$leaking_session->end;
SKIP:
{
	skip 'before 16, settings are outside the memory contexts that a checker run measures', 1 if $ENV{CHECKER};
	cmp_ok(compute_growth(@leaking_samples), '>', $MAX_GROWTH_KILOBYTES, 'a leak is detected');
}

done_testing();
