# The recipe of docs/sharding.md, on a coordinator and two nodes, gives the rows
# of a single server that has all the files.
use strict;
use warnings;

use Cwd    qw(abs_path);
use Manual qw(get_examples);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node);
use Test::More;

my $coordinator = start_node('coordinator');
my @nodes = map { start_node("node$_") } 1, 2;
my $password = join '', map { int rand 10 } 1 .. 30;
for my $node (@nodes)
{
	unlink $node->data_dir . '/pg_hba.conf';
	$node->append_conf('pg_hba.conf', "local all all trust\nhost all all 127.0.0.1/32 scram-sha-256");
	$node->append_conf('postgresql.conf', "listen_addresses = '127.0.0.1'\nmin_parallel_table_scan_size = 0");
	$node->safe_psql('postgres', "CREATE ROLE gatherer SUPERUSER LOGIN PASSWORD '$password'");
	$node->restart;
}

# Rows tie in updated_at, which may be NULL except in a deletion.
# $node_expression gives a row's node number.
# The files' names sort one way by bytes, and another in the databases' locale.
sub write_daily_files
{
	my ($root, $day, $node_expression) = @_;
	my $name = (qw(a B c))[ $day - 1 ];
	for my $number (1, 2)
	{
		mkdir "$root/$number";
		$coordinator->safe_psql(
			'postgres', "COPY (SELECT * FROM (
				SELECT abs(hashint4(i + $day * 10000)) % 2000 AS account_id, 'name ' || i AS name, 'plan ' || $day AS plan,
				       timestamp '2024-03-01' + nullif(i % 7, 0) * interval '1 day' AS updated_at,
				       CASE WHEN i % 11 = 0 AND i % 7 <> 0 THEN 'D' ELSE 'U' END AS op, i
				FROM generate_series(1, 9000) i) s WHERE $node_expression = $number)
			TO '$root/$number/$name.csv' (FORMAT csv, HEADER)");
	}
	return;
}

# Runs the page's statements, and creates the single-server baseline as another
# database of the coordinator.
sub set_up_cluster
{
	my ($database, $root) = @_;
	my $create = q{CREATE DATABASE %s TEMPLATE template0 LOCALE 'en_US.UTF-8'};
	$_->safe_psql('postgres', sprintf $create, $database) for $coordinator, @nodes;
	$coordinator->safe_psql('postgres', sprintf $create, "${database}_single");
	for my $sql (map { $_->[1] } get_examples('docs/sharding.md', 'sql'))
	{
		if ($sql =~ /^-- On each node/)
		{
			$nodes[ $_ - 1 ]->safe_psql($database, $sql =~ s{/data/inbox}{$root/$_}r) for 1, 2;
			$coordinator->safe_psql("${database}_single", $sql =~ s{/data/inbox}{$root}r);
			next;
		}
		$sql =~ s/host 'node(\d)', dbname 'mydb'/"host '127.0.0.1', port '" . $nodes[$1 - 1]->port . "', dbname '$database'"/ge;
		$sql =~ s/user 'postgres', password 'secret'/user 'gatherer', password '$password'/g;
		$coordinator->safe_psql($database, $sql);
	}
	return;
}

sub compare_with_single_server
{
	my ($database, $relation, $single) = @_;
	my $digest = q{SELECT count(*), md5(string_agg(r::text, ' ' ORDER BY r::text)) FROM (%s) r};
	my $gathered = $coordinator->safe_psql($database, sprintf $digest, "TABLE $relation");

	like($gathered, qr/^\d{4,}\|/, "$relation has rows");
	is($gathered,
		$coordinator->safe_psql("${database}_single", 'SET rownum.enable_pushdown = ' . sprintf "$single->[0]; $digest", $single->[1]),
		"$relation is as on a single server");
	return check_asynchronous_plan($database, $relation);
}

sub check_asynchronous_plan
{
	my ($database, $relation) = @_;
	return like($coordinator->safe_psql($database, "EXPLAIN TABLE $relation"),
		qr/Async Foreign Scan.*Async Foreign Scan/s, "the nodes work on $relation concurrently");
}

my $by_key = abs_path(PostgreSQL::Test::Utils::tempdir);
my $KEY_RANGE = '1 + account_id / 1000';
write_daily_files($by_key, $_, $KEY_RANGE) for 1, 2;
set_up_cluster('by_key', $by_key);
compare_with_single_server('by_key', 'history', [ off => 'TABLE history' ]);
like($nodes[0]->safe_psql('by_key', "EXPLAIN DECLARE c CURSOR FOR TABLE $_"), qr/Rownum/, "a node runs $_ on the engine")
  for qw(history candidates);

write_daily_files($by_key, 3, $KEY_RANGE);

# The job must have the node's own search_path.
$nodes[0]->safe_psql(
	'by_key', q{
	CREATE TABLE audit (account_id bigint);
	CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO audit VALUES (NEW.account_id); RETURN NULL; END';
	CREATE TRIGGER audit AFTER UPDATE ON accounts FOR EACH ROW EXECUTE FUNCTION audit()});
is($coordinator->safe_psql('by_key', 'SELECT count(*), sum(read) FROM ingest_now'), '2|9000', 'each node ingests its new file');
is($coordinator->safe_psql('by_key', 'SELECT count(*) FROM ingest_now'), 0, 'and only once');
cmp_ok($nodes[0]->safe_psql('by_key', 'SELECT count(*) FROM audit'), '>', 0, 'and finds unqualified names');
check_asynchronous_plan('by_key', 'ingest_now');
$coordinator->safe_psql('by_key_single', 'TABLE ingest_now');
compare_with_single_server('by_key', 'accounts', [ on => 'TABLE accounts' ]);

my $unsharded = abs_path(PostgreSQL::Test::Utils::tempdir);
write_daily_files($unsharded, $_, '1 + i % 2') for 1, 2;
set_up_cluster('unsharded', $unsharded);
my $columns = 'account_id, name, plan, updated_at, op';
compare_with_single_server('unsharded', 'newest_three', [ off => "SELECT $columns, n FROM candidates" ]);
compare_with_single_server('unsharded', 'latest', [ on => "SELECT $columns FROM rownum.latest(NULL::inbox, 'account_id', 'updated_at')" ]);

done_testing();
