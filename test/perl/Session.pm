# A psql connection that stays open after errors, with probes of its backend's resources
package Session;

use strict;
use warnings;

use IPC::Run ();
use PostgreSQL::Test::Utils;

my $END_MARKER = "end of statements\n";

sub new
{
	my ($class, $node, $settings) = @_;
	my $self = bless { node => $node, in => '', out => '' }, $class;
	$self->{timer} = IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default);
	$self->{psql} = IPC::Run::start([ 'psql', '-XqAt', '-d', $node->connstr('postgres') ],
		'<', \$self->{in}, '>&', \$self->{out}, $self->{timer});
	$self->{pid} = $self->run(($settings // '') . '; SELECT pg_backend_pid()');
	$self->{pid} =~ /\A\d+\z/ or die "could not start a session: $self->{pid}";
	return $self;
}

sub get_pid { my ($self) = @_; return $self->{pid}; }

# Returns all that psql prints: rows, messages and errors.
sub run
{
	my ($self, $sql) = @_;
	$self->{timer}->start;
	$self->{out} = '';
	$self->{in} .= "$sql;\n\\warn $END_MARKER";
	$self->{psql}->pump until $self->{out} =~ /$END_MARKER\z/;
	return $self->{out} =~ s/\n?$END_MARKER\z//r;
}

sub end { my ($self) = @_; return $self->{psql}->finish; }

# Returns $field, such as VmHWM, of the backend's /proc/PID/status.
sub read_status_kilobytes
{
	my ($self, $field) = @_;
	return (slurp_file("/proc/$self->{pid}/status") =~ /^$field:\s*(\d+)/m)[0];
}

# A memory checker quarantines freed memory, so under one only memory contexts count.
sub measure_memory_kilobytes
{
	my ($self) = @_;
	return $self->read_status_kilobytes('RssAnon') unless $ENV{CHECKER};
	return $self->run('SELECT sum(total_bytes)::bigint / 1024 FROM pg_backend_memory_contexts');
}

# Returns the workers, open data files and temporary files of the idle backend, or ''.
sub list_leaked_resources
{
	my ($self) = @_;
	my $workers = $self->run('SELECT pid FROM pg_stat_activity WHERE leader_pid = pg_backend_pid()');
	my @open = grep { defined && /\.csv|pgsql_tmp/ } map { readlink } glob "/proc/$self->{pid}/fd/*";
	return join ' ', $workers || (), @open, glob $self->{node}->data_dir . '/base/pgsql_tmp/*';
}

# Returns the number of dynamic shared memory segments that the backend has mapped.
sub count_dsm_segments
{
	my ($self) = @_;
	return scalar(() = slurp_file("/proc/$self->{pid}/maps") =~ m{/PostgreSQL\.\d+}g);
}

1;
