# Writes a file and reads it through a foreign table, for the reader's tests
package ReaderTest;

use strict;
use warnings;

use Cwd                qw(abs_path);
use Exporter           qw(import);
use IO::Compress::Gzip qw(gzip);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

our @EXPORT_OK = qw(start_node write_file define_table read_file force_workers check_cases compress);

my $root;
my $file_count = 0;

# Starts a UTF-8 cluster with the extension installed.
sub start_node
{
	my ($name) = @_;
	my $node = PostgreSQL::Test::Cluster->new($name);
	$node->init(extra => [ '--encoding=UTF8', '--locale=C' ]);
	$node->append_conf('postgresql.conf', "jit = off\n");
	$node->start;
	$node->safe_psql('postgres', 'CREATE EXTENSION rownum');
	return $node;
}

# Returns the path of a new file with these bytes.
sub write_file
{
	my ($bytes) = @_;
	$root //= abs_path(PostgreSQL::Test::Utils::tempdir);
	my $path = "$root/" . ++$file_count . '.csv';
	append_to_file($path, $bytes);
	return $path;
}

# Returns the SQL that creates the foreign table t.
sub define_table
{
	my ($path, $columns, $options) = @_;
	$options = $options ? ", $options" : '';
	return "CREATE FOREIGN TABLE t ($columns) SERVER rownum "
	  . "OPTIONS (filename '$path'$options);";
}

# Returns the SQL that makes the planner use this many workers.
sub force_workers
{
	my ($workers) = @_;
	return "SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
		SET min_parallel_table_scan_size = 0;
		SET max_parallel_workers_per_gather = $workers;";
}

# Returns the rows of a file, as "(1,a) (2,b)", or else the error with its
# SQLSTATE.  That must not depend on the size of a chunk.
sub read_file
{
	my ($node, $bytes, %with) = @_;
	my $table = define_table(write_file($bytes),
		$with{columns} // 'id int, name text', $with{options});
	my $query = $with{query} // q{SELECT string_agg(t::text, ' ') FROM t};
	my $settings = $with{settings} // '';
	my $script = "\\set VERBOSITY verbose\n\\set ON_ERROR_ROLLBACK on\n"
	  . "SET client_encoding = 'UTF8'; BEGIN; $settings $table\n";
	my @sizes = @{ $with{chunk_sizes} // [ 1, 7, 64, 262_144 ] };

	$script .= "SET rownum.chunk_size = $_; $query;\n\\echo ==\n\\warn ==\n"
	  for @sizes;
	my (undef, $rows, $errors) =
	  $node->psql($with{database} // 'postgres', $script, on_error_stop => 0);
	$errors =~ s/^psql:<stdin>:\d+: |^LOCATION: .*\n//mg;

	my @rows    = split /\n?^==\n?/m, $rows,   -1;
	my @errors  = split /\n?^==\n?/m, $errors, -1;
	my %results = map { $rows[$_] . $errors[$_] => 1 } 0 .. $#sizes;
	die "the result depends on the chunk size:\n", join "\n", keys %results
	  if keys %results > 1;
	return (keys %results)[0];
}

# Checks read_file() with the arguments %$with.  Each case has a name, the
# file's bytes, its rows or a pattern, and any further options.
sub check_cases
{
	my ($node, $with, @cases) = @_;
	for (@cases)
	{
		my ($name, $bytes, $expected, @options) = @$_;
		my $result = read_file($node, $bytes, %$with,
			options => join ', ', $with->{options} // (), @options);

		ref $expected ? like($result, $expected, $name) : is($result, $expected, $name);
	}
	return;
}

# Returns $text in gzip format.
sub compress { my ($text) = @_; gzip(\$text => \my $bytes); return $bytes; }

1;
