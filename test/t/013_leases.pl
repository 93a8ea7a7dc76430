# A scan waits for a file on which another process holds a lease, and can be canceled.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use Fcntl      qw(F_SETLEASE F_UNLCK F_WRLCK);
use IPC::Run   ();
use ReaderTest qw(start_node write_file define_table);
use Test::More;

my $node = start_node('leases');
my $path = write_file("id\n1\n2\n");
$node->safe_psql('postgres', 'BEGIN;' . define_table($path, 'id int') . 'COMMIT');

# The kernel sends SIGIO to request the release.
local $SIG{IO} = 'IGNORE';
open my $file, '+<', $path or die "could not open $path: $!";    ## no critic (RequireBriefOpen)
fcntl $file, F_SETLEASE, F_WRLCK or die "could not lease $path: $!";

my (undef, undef, $error) =
  $node->psql('postgres', q{SET statement_timeout = '200ms'; SELECT sum(id) FROM t});
like($error, qr/statement timeout/, 'the wait can be canceled');

my $scan = IPC::Run::start(
	[ 'psql', '-XAt', '-d', $node->connstr('postgres'), '-c', 'SELECT sum(id) FROM t' ],
	'>', \my $output);
ok( $node->poll_query_until(
		'postgres', q{SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'Extension'}),
	'the scan waits');
fcntl $file, F_SETLEASE, F_UNLCK or die "could not release $path: $!";
close $file or die "could not close $path: $!";
$scan->finish;
is($output, "3\n", 'the scan reads the file after the release');

done_testing();
