# Each kind of fault, at one of a statement's reads or writes, gives the correct
# rows or a clear error, and leaves the connection usable.
#
# ROWNUM_TEST_POINTS is the number of calls at which each fault is injected in each
# statement, and ROWNUM_TEST_SEED selects them.
use strict;
use warnings;

use Cwd        qw(abs_path);
use Errno      qw(EIO ENOSPC);
use File::Copy qw(copy);
use List::Util qw(head shuffle);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node);
use Session;
use Test::More;
use Workload qw(create_workload get_read_statements get_write_statements get_spill_settings);

my $points = $ENV{ROWNUM_TEST_POINTS} // 1;
srand($ENV{ROWNUM_TEST_SEED} // 1);

my $temporary_directory = abs_path(PostgreSQL::Test::Utils::tempdir);
my ($plan, $count, $library) = map { "$temporary_directory/$_" } qw(plan count inject.so);
system_or_bail(qw(cc -std=gnu23 -shared -fPIC -D_GNU_SOURCE test/checkers/inject.c -o), $library);
my $node = do
{
	local @ENV{qw(LD_PRELOAD FAULT_PLAN FAULT_COUNT)} = ($library, $plan, $count);
	start_node('injected_faults');
};
my $directory = create_workload($node, 12_000);
my %statements = (get_read_statements($directory), get_write_statements());

my ($file, $original, $other) = ("$directory/plain.csv", "$temporary_directory/original", "$temporary_directory/other");
copy($file, $original) or die "could not copy $file: $!";
append_to_file($other, slurp_file($file) =~ s/\d,\K[a-f]/X/gr);

# An old modification time makes a change detectable at any clock resolution.
sub restore_file
{
	unlink $file;
	copy($original, $file) or die "could not restore $file: $!";
	return utime undef, time - 60, $file;
}

my %calls = (
	'reading a file' => 'read .csv',
	'reading the spill' => 'read pgsql_tmp',
	'writing the spill' => 'write pgsql_tmp',
	'sharing memory' => 'allocate PostgreSQL.');
my $changed = qr/changed while it was being read|No such file/;
my %changes = (
	truncated => "truncate -s 100000 $file",
	rewritten => "cat $other >$file",
	replaced => "cp $other $directory/.new && mv $directory/.new $file",
	removed => "rm $file",
	grown => "echo 1,999999,late >>$file");

# Returns each fault as [name, kind of call, shell command, expected error].
sub list_faults
{
	my ($session, $workers) = @_;
	my @io = grep { !/memory/ } sort keys %calls;
	return (
		(map { [ 'an I/O error', $_, 'exit ' . EIO, qr/could not read .*Input\/output error/ ] } grep { /read/ } @io),
		(map { [ 'no space', $_, 'exit ' . ENOSPC, qr/No space left on device/ ] } 'writing the spill', 'sharing memory'),
		(map { [ 'a cancel', $_, 'kill -INT ' . $session->get_pid, qr/canceling statement/ ] } @io),
		(map { [ 'a worker terminated', $_, 'kill -TERM $PPID', qr/administrator command/ ] } $workers ? @io : ()),
		(map { [ "a file $_", 'reading a file', $changes{$_}, $changed ] } sort keys %changes),
		[ 'a file made unreadable', 'reading a file', "chmod 0 $file", qr/could not open .*Permission denied/ ]);
}

# Returns the statement's output and its number of matching calls.
sub run_with_fault
{
	my ($session, $sql, $fault, $call_number) = @_;
	my ($name, $call, $command) = @$fault;
	my $exempt = $name =~ /worker/ ? $session->get_pid : 0;

	unlink $count;
	append_to_file($count, '');
	append_to_file($plan, "$calls{$call} $exempt $call_number $command\n");
	my $output = $session->run($sql);
	unlink $plan;
	return ($output, -s $count || 0);
}

my ($injected_count, $error_count) = (0, 0);

# Injects $fault at $call_number, and returns a description of any wrong outcome.
sub check_fault
{
	my ($session, $sql, $expected, $fault, $call_number) = @_;
	my ($output, $calls) = run_with_fault($session, $sql, $fault, $call_number);
	my $leaked_resources = $session->list_leaked_resources;
	my $is_correct = $output eq $expected || ($output =~ /\AERROR: .*$fault->[3]/ && $output !~ /WARNING/);

	$injected_count += $calls >= $call_number;
	$error_count += $output =~ /\AERROR/;

	# A change that came before the files were listed is not in mid-scan.
	$is_correct ||= $output eq $session->run($sql) if $fault->[0] =~ /a file/;
	restore_file() if $fault->[0] =~ /a file/;
	return if $is_correct && $leaked_resources eq '';
	return "$fault->[0] while $fault->[1], at call $call_number: $output $leaked_resources";
}

restore_file();
for my $workers (0, 2)
{
	my $session = Session->new($node, get_spill_settings($workers));
	my %expected = map { $_ => $session->run($statements{$_}) } sort keys %statements;
	my ($memory, $segments) = ($session->measure_memory_kilobytes, $session->count_dsm_segments);

	for my $name (sort keys %statements)
	{
		my $sql = $statements{$name};
		my (@failures, %call_counts);

		for my $fault (list_faults($session, $workers))
		{
			# The verifier reads twice, and correctly reports rows that differ.
			next if $name eq 'verify' && $fault->[0] =~ /a file/;

			my $call_count = $call_counts{ $fault->[1], $fault->[0] =~ /worker/ } //=
			  (run_with_fault($session, $sql, $fault, 0))[1];
			push @failures, check_fault($session, $sql, $expected{$name}, $fault, $_)
			  for head $points, shuffle 1 .. $call_count;
		}
		is(join("\n", @failures), '', "$name with $workers workers survives each fault");
		like($session->run($sql), qr/\A(?!ERROR)\Q$expected{$name}\E\z/, 'and is correct afterwards');
	}
	cmp_ok($session->measure_memory_kilobytes - $memory, '<', 4096, 'the faults leak no memory');
	is($session->count_dsm_segments, $segments, 'nor shared memory');
	$session->end;
}
note "$injected_count faults were injected, and $error_count statements ended in an error";
cmp_ok($error_count, '>', $injected_count / 2, 'most faults caused an error');
unlike(slurp_file($node->logfile), qr/terminated by signal|leak/, 'the log has no crash and no leak');

done_testing();
