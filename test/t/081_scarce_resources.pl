# A server with little shared memory, little temporary space, or no workers.
# Small file systems are mounted for it, if the user can create a mount namespace.
use strict;
use warnings;

# This must come before the test's output is redirected.
BEGIN
{
	my @unshare = qw(unshare --map-current-user --keep-caps --mount);
	local $ENV{PERL5LIB} = join ':', @INC;
	exec @unshare, $^X, $0, 'with mounts'
	  if !@ARGV && system("@unshare mount -t tmpfs none /dev/shm 2>/dev/null") == 0;
}

use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node force_workers);
use Session;
use Test::More;
use Workload qw(create_workload get_read_statements get_write_statements get_spill_settings);

my $has_mounts = @ARGV;

sub mount_tmpfs
{
	my ($directory, $size) = @_;
	mkdir $directory;
	return system_or_bail(qw(mount -t tmpfs -o), "size=$size", 'none', $directory);
}

mount_tmpfs('/dev/shm', '64m') if $has_mounts;
my $node = start_node('scarce_resources');
my $directory = create_workload($node, 40_000);
my %statements = (get_read_statements($directory), get_write_statements());
my $session = Session->new($node);
my %expected = map { $_ => $session->run($statements{$_}) } keys %statements;

# Each statement must return the expected row or, if $error is given, fail with it.
sub check_statements
{
	my ($name, $settings, $error) = @_;
	my (@failures, @rejected);

	$session->run("RESET ALL; $settings");
	for my $statement (sort keys %statements)
	{
		my $output = $session->run($statements{$statement});
		my $leaked_resources = $session->list_leaked_resources;
		my $is_rejected = $error && $output =~ /\AERROR: .*$error/ && $output !~ /WARNING/;

		push @rejected, $statement if $is_rejected;
		push @failures, "$statement: $output $leaked_resources"
		  if $leaked_resources || !($is_rejected || $output eq $expected{$statement});
	}
	is(join("\n", @failures), '', $name);
	cmp_ok(scalar @rejected, '>', keys(%statements) / 2, "$name: most statements reach the limit") if $error;
	return;
}

unlike(join(' ', values %expected), qr/ERROR/, 'the statements work');
for my $workers (0, 2)
{
	check_statements("temp_file_limit with $workers workers",
		get_spill_settings($workers) . "; SET temp_file_limit = '100kB'", qr/exceeds "?temp_file_limit/);
}
check_statements('no workers are allowed', get_spill_settings(2) . '; SET max_parallel_workers = 0');
check_statements('no workers are allowed, and the leader does not participate',
	get_spill_settings(2) . '; SET max_parallel_workers = 0; SET parallel_leader_participation = off');
check_statements('fewer workers start than are planned', get_spill_settings(6) . '; SET max_parallel_workers = 1');

SKIP:
{
	skip 'this system gives a user no mount namespace', 8 unless $has_mounts;

	check_statements('64MB of shared memory, with a larger work_mem', force_workers(4) . "SET work_mem = '1GB'");
	system 'cat /dev/zero >/dev/shm/filler 2>/dev/null';
	check_statements('shared memory is full', get_spill_settings(2), qr/No space left on device/);
	unlink '/dev/shm/filler';

	my $temporary_directory = $node->data_dir . '/base/pgsql_tmp';
	mount_tmpfs($temporary_directory, '200k');
	check_statements("the temporary directory is full, with $_ workers", get_spill_settings($_), qr/No space left on device/)
	  for 0, 2;
	system_or_bail('umount', $temporary_directory);
	check_statements('space is available again', get_spill_settings(2));
}
$session->end;

$node->append_conf('postgresql.conf', 'max_worker_processes = 0');
$node->restart;
$session = Session->new($node);
check_statements('the server has no slots for workers', get_spill_settings(2));
$session->end;

done_testing();
