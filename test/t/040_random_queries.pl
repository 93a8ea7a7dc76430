# Random queries give the same rows with the plan node as without it.
# ROWNUM_TEST_QUERIES and ROWNUM_TEST_SEED set the query count and the seed.
use strict;
use warnings;

use List::Util qw(min);
use PostgreSQL::Test::Utils;
use RandomQuery qw(make_random_query);
use ReaderTest  qw(start_node);
use Test::More;

my $query_count = $ENV{ROWNUM_TEST_QUERIES} // 400;
my $seed = $ENV{ROWNUM_TEST_SEED} // 1;
my $batch_size = 100;

my $node = start_node('random_queries');
$node->safe_psql('postgres', '\i test/data/random_tables.sql');

# Returns a script that prints the plan, the rows and the reference's rows,
# each followed by a delimiter line.
sub build_script
{
	my ($query) = @_;
	return <<~"END";
		$query->{settings} SET enable_sort = off; SET rownum.enable_pushdown = on;
		PREPARE query (int, bigint) AS $query->{sql};
		EXPLAIN (COSTS OFF) EXECUTE query($query->{arguments});
		\\echo ==
		EXECUTE query($query->{arguments});
		\\echo ==
		RESET enable_sort; RESET work_mem; SET max_parallel_workers_per_gather = 0;
		SET rownum.enable_pushdown = off;
		PREPARE reference (int, bigint) AS $query->{reference};
		EXECUTE reference($query->{arguments});
		\\echo ==
		DEALLOCATE ALL;
		END
}

# Returns the first column in result order, followed by the sorted rows.
sub normalize_output
{
	my ($output) = @_;
	my @rows = split /\n/, $output;
	return join "\n", (map { /^([^|]*)/ } @rows), sort @rows;
}

my %features = (
	'the node' => qr/\(Rownum\)/,
	'a partial node' => qr/Parallel Custom Scan \(Rownum\)/,
	'stacked nodes' => qr/\(Rownum\).*\(Rownum\)/s,
	'a fused reader' => qr/Reader: fused/,
	'a top' => qr/Top: /,
	'sorted output' => qr/Output Order: sorted/,
	'unsorted output' => qr/Output Order: any/);
my %uses = map { $_ => 0 } keys %features;

sub find_failure
{
	my ($query, $plan, $rows, $expected) = @_;
	$uses{$_}++ for grep { $plan =~ $features{$_} } keys %features;
	return 'rows differ' if normalize_output($rows) ne normalize_output($expected);

	# Over a file, only a query that needs no sort may keep PostgreSQL's plan.
	return 'plan node not used'
	  if $query->{is_file} && $plan !~ /\(Rownum\)/ && $plan =~ /WindowAgg.*Sort|Unique.*Sort/s;
	return;
}

srand $seed;
for (my $done = 0; $done < $query_count; $done += $batch_size)
{
	my @queries = map { make_random_query() } 1 .. min($batch_size, $query_count - $done);
	my (undef, $output, $error) = $node->psql(
		'postgres', join '',
		"LOAD 'rownum'; SET search_path = fn; SET client_encoding = 'UTF8';
		 SET min_parallel_table_scan_size = 0; SET parallel_tuple_cost = 0;\n",
		map { build_script($_) } @queries);
	my @outputs = split /^==\n?/m, $output, -1;
	my $failure_count = 0;

	for my $query (@queries)
	{
		my $stopped = @outputs <= 3;
		my @results = splice @outputs, 0, 3;
		my $failure = $stopped ? "failed: $error" : find_failure($query, @results);
		next unless $failure;
		diag join "\n", $failure, build_script($query), $results[0] // '';
		$failure_count++;
		last if $stopped;
	}
	is($failure_count, 0, "queries from $done with seed $seed");
}

cmp_ok($uses{'the node'}, '>=', 0.85 * $query_count, 'most queries use the node');
cmp_ok($uses{$_}, '>=', 0.01 * $query_count, "$uses{$_} plans have $_") for sort keys %uses;

done_testing();
