# Over any series of new, repeated, rewritten, grown, truncated and late files,
# ingest() ends as a plain reference does, or fails with a remedy that works.
# ROWNUM_TEST_CASES and ROWNUM_TEST_SEED set how many cases, and which.
use strict;
use warnings;

use Cwd        qw(abs_path);
use List::Util qw(all first max);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node);
use Session;
use Test::More;

my $case_count = $ENV{ROWNUM_TEST_CASES} // 20;
my $call_count = 12;
srand($ENV{ROWNUM_TEST_SEED} // 1);

my $node = start_node('ingest_model');
my $session = Session->new($node);
my $root = abs_path(PostgreSQL::Test::Utils::tempdir);
my $header = "id,version,value,op\n";

# What decides the latest row, and the table's file_order
my @modes = (
	[ version => 'path' ],
	[ position => 'natural' ],
	[ input => 'path' ],
	[ input => 'natural' ],
	[ input => 'modified' ]);
my %latest_by = (version => q{'version'}, position => q{'_file, _line'}, input => 'NULL');

# The current case.  A file's name is a number; %files has its content and mtime.
my ($ordering, $file_order, $target, $directory, %files, @contents, $last_number, $clock);

# The reference: each key's row or tombstone, and what was applied
my (%rows, %applied_at_path, %applied_contents, $last_applied);
my %coverage;

sub choose_random { my @items = @_; return $items[ rand @items ]; }
sub get_path { my ($name) = @_; return sprintf $file_order eq 'natural' ? '%s/%d.csv' : '%s/%05d.csv', $directory, $name; }
sub get_rank { my ($name) = @_; return $file_order eq 'modified' ? $files{$name}{mtime} * 1e5 + $name : $name; }

sub list_names
{
	my @names = sort { get_rank($a) <=> get_rank($b) } keys %files;
	return @names;
}

sub make_rows
{
	return join '',
	  map { sprintf "%d,%d,%d,%s\n", rand 6, rand 4, rand 1000, rand() < 0.25 ? 'D' : 'U' } 1 .. rand 5;
}

sub replace_file
{
	my ($name, $content, $mtime) = @_;
	$files{$name} = { content => $content, mtime => $mtime // ++$clock };
	push @contents, $content if $content =~ /\n\z/;
	open my $file, '>', get_path($name) or die "could not write file $name: $!";
	print {$file} $content;
	close $file or die "could not write file $name: $!";
	utime $files{$name}{mtime}, $files{$name}{mtime}, get_path($name);
	return;
}

sub remove_file
{
	my ($name) = @_;
	unlink get_path($name) or die "could not remove file $name: $!";
	return delete $files{$name};
}

sub make_last_name { return $last_number += 10; }

sub append_rows
{
	my ($name, $suffix) = @_;
	my $content = $files{$name}{content};
	$content .= "1,3,7,U\n" if $content !~ /\n\z/;
	return replace_file($name, $content . make_rows() . $suffix);
}

# Each takes the name of an existing file.
my %events = (
	new => sub { replace_file(make_last_name(), $header . make_rows()) },
	repeated => sub { replace_file(make_last_name(), choose_random(@contents)) },
	rewritten => sub { replace_file(shift, $header . make_rows()) },
	reverted => sub { replace_file(shift, choose_random(@contents)) },
	grown => sub { append_rows(shift, '') },
	truncated => sub { append_rows(shift, '1') },
	touched => sub { my ($name) = @_; replace_file($name, $files{$name}{content}) },
	removed => sub { remove_file(shift) if keys %files > 1 },
	late => sub { replace_file(1 + int rand $last_number, $header . make_rows(), $clock - 1 - int rand 5) });

# Compares two rows' ages.  On a tie, the row that is being applied wins.
sub is_older
{
	my ($row, $other) = @_;
	return $row->{version} < $other->{version} if $ordering eq 'version';
	return $ordering eq 'position' && $row->{name} < $other->{name};
}

sub apply_text
{
	my ($name, $text) = @_;
	for my $line (grep { /^\d/ } split /\n/, $text)
	{
		my %row = (name => $name);
		@row{qw(id version value op)} = split /,/, $line;
		$rows{ $row{id} } = \%row if !$rows{ $row{id} } || !is_older(\%row, $rows{ $row{id} });
	}
	return;
}

# Returns the names of the files that a call applies or skips as redelivered.
sub find_new_names
{
	my @names;
	for my $name (grep { $files{$_}{content} ne ($applied_at_path{$_}{content} // '') } list_names())
	{
		if    ($files{$name}{content} =~ /\n\z/) { push @names, $name; }
		elsif ($ordering eq 'input')              { last; }
	}
	return @names;
}

sub find_late_name
{
	return if $ordering ne 'input' || !$last_applied;
	return first { $_ != $last_applied->{name} && get_rank($_) < $last_applied->{rank} } find_new_names();
}

# Returns the names of the files that are applied.
sub run_reference
{
	my @applied;
	for my $name (find_new_names())
	{
		my ($content, $previous) = ($files{$name}{content}, $applied_at_path{$name});
		my $is_redelivery = $ordering eq 'version' && !$previous->{content} && $applied_contents{$content};
		my $offset = $previous->{was_read} && index($content, $previous->{content}) == 0 ? length $previous->{content} : 0;

		$applied_at_path{$name} = { content => $content, was_read => !$is_redelivery };
		$coverage{ $is_redelivery ? 'redelivery' : $offset ? 'resumed file' : 'whole file' }++;
		next if $is_redelivery;
		apply_text($name, substr $content, $offset);
		$applied_contents{$content} = 1;
		$last_applied = { name => $name, rank => get_rank($name) }
		  if !$last_applied || get_rank($name) > $last_applied->{rank};
		push @applied, $name;
	}
	return @applied;
}

sub forget_files
{
	%applied_at_path = %applied_contents = ();
	undef $last_applied;
	return;
}

# Applies one of the remedies that the error for a late file names.
sub apply_remedy
{
	my ($name, $error) = @_;
	my $remedy = choose_random(qw(forget remove reorder));

	$coverage{"remedy: $remedy"}++;
	if ($remedy eq 'forget')
	{
		my ($statement) = $error =~ /(SELECT rownum\.forget\(.*?\))/;
		$node->safe_psql('postgres', $statement);
		return forget_files();
	}
	my $content = remove_file($name)->{content};
	replace_file($file_order eq 'modified' ? $name : make_last_name(), $content) if $remedy eq 'reorder';
	replace_file(make_last_name(), $header) if !%files;
	return;
}

sub run_ingest
{
	return $session->run("SELECT run_ingest('$target', '${target}_inbox', $latest_by{$ordering})");
}

# Returns what the call gave, and what the reference expects.
sub compare_call
{
	while (defined(my $name = find_late_name()))
	{
		my $error = run_ingest();
		my @paths = (get_path($name), get_path($last_applied->{name}));
		return $error, "an error that names @paths" if !all { index($error, qq{"$_"}) >= 0 } @paths;
		apply_remedy($name, $error);
	}
	my $files = join ' ', map { get_path($_) } run_reference();
	my $table = join ' ', map { "$_=$rows{$_}{value}" } grep { $rows{$_}{op} eq 'U' } sort { $a <=> $b } keys %rows;
	return run_ingest() . ';' . $session->run("SELECT string_agg(id || '=' || value, ' ' ORDER BY id) FROM $target"),
	  "$files;$table";
}

sub start_case
{
	my ($case) = @_;
	($ordering, $file_order) = @{ $modes[ $case % @modes ] };
	($target, $directory) = ("t$case", "$root/t$case");
	($last_number, $clock) = (0, time - 1000);
	%files = %rows = @contents = ();
	forget_files();

	# A unique index on more than the key gives each file its own statement.
	my $columns = 'id int, version int, value int' . ($ordering eq 'position' ? ', _file text, _line bigint' : '');
	my $constraint = choose_random('', ', PRIMARY KEY (id)', ', UNIQUE (value, id)');
	mkdir $directory or die "could not create $directory: $!";
	$session->run(
		"CREATE TABLE $target ($columns$constraint);
		CREATE FOREIGN TABLE ${target}_inbox ($columns, op text)
			SERVER rownum OPTIONS (filename '$directory', file_order '$file_order')");
	replace_file(make_last_name(), $header . make_rows());
	return;
}

$session->run(<<'END');
SET client_min_messages = warning;
CREATE FUNCTION run_ingest(target regclass, batch regclass, latest_by text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	hint text;
BEGIN
	RETURN (SELECT string_agg(file, ' ') FROM rownum.ingest(target, batch, 'id', latest_by, 'op = ''D'''));
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
	RETURN SQLERRM || ' ' || hint;
END $$
END

for my $case (1 .. $case_count)
{
	start_case($case);
	my ($actual, $expected) = compare_call();
	my @history;
	for (1 .. $call_count)
	{
		last if $actual ne $expected;
		for my $event (map { choose_random(sort keys %events) } 0 .. rand 3)
		{
			my $name = choose_random(list_names(), max keys %files);
			push @history, "$event($name)";
			$events{$event}->($name);
		}
		push @history, 'ingest';
		($actual, $expected) = compare_call();
	}
	is($actual, $expected, "case $case: $ordering decides, in $file_order order") or diag("@history");
}
is(scalar keys %coverage, 6, 'the cases reach every outcome and remedy') if $case_count >= 20;

done_testing();
