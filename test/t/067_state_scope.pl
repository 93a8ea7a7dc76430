# What ingest state applies to: roles, keys, partitions, and rows after a crash.
use strict;
use warnings;

use Cwd qw(abs_path);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node);
use Test::More;

my $node = start_node('state_scope');
my $root = abs_path(PostgreSQL::Test::Utils::tempdir);
my $file_count = 0;

sub run_sql
{
	my ($sql, $database) = @_;
	return $node->safe_psql($database // 'postgres', $sql);
}

sub format_inbox
{
	my ($name) = @_;
	mkdir "$root/$name";
	return "CREATE FOREIGN TABLE ${name}_inbox (op text, id text, version int) SERVER rownum OPTIONS (filename '$root/$name');
		GRANT SELECT ON ${name}_inbox TO PUBLIC;";
}

sub write_csv
{
	my ($inbox, @rows) = @_;
	append_to_file(sprintf('%s/%s/%02d.csv', $root, $inbox, ++$file_count), join '', map { "$_\n" } 'op,id,version', @rows);
	return;
}

# The statement returns "files|inserted|stale".
sub format_ingest
{
	my ($target, $inbox, $latest_by) = @_;
	$inbox //= $target;
	$latest_by //= q{'version'};
	return "SELECT count(*), sum(inserted), sum(stale)
		FROM rownum.ingest('$target', '${inbox}_inbox', 'id', $latest_by, deleted_when => \$\$op = 'D'\$\$);";
}

subtest 'row-level security' => sub {
	run_sql(
		format_inbox('ann') . format_inbox('bob') . q{
		CREATE ROLE ann; CREATE ROLE bob; CREATE ROLE "Cy Jr."; CREATE ROLE successor;
		CREATE TABLE tenants (tenant regrole DEFAULT quote_ident(current_user)::regrole, id text, version int);
		ALTER TABLE tenants ENABLE ROW LEVEL SECURITY;
		CREATE POLICY own_rows ON tenants USING (tenant = quote_ident(current_user)::regrole);
		GRANT ALL ON tenants TO PUBLIC});
	write_csv($_, 'U,same,1') for qw(ann bob);
	write_csv('ann', 'D,key,10');
	write_csv('bob', 'U,key,5');
	is(run_sql('SET ROLE ann;' . format_ingest('tenants', 'ann')), '2|1|0', 'the first tenant');
	is(run_sql('SET ROLE bob;' . format_ingest('tenants', 'bob')), '2|2|0', 'the second has its own files and tombstones');
	is(run_sql('SET ROLE "Cy Jr.";' . format_ingest('tenants', 'ann')), '2|1|0', 'the same paths are new to a third');
	is(run_sql(q{SET ROLE bob; SELECT count(*), count(*) FILTER (WHERE file ~ '/bob/') FROM rownum.ingested}),
		'2|2', 'a tenant sees only its own paths');

	write_csv('ann', 'U,key,9');
	run_sql('ALTER ROLE ann RENAME TO anne; DROP ROLE bob; CREATE DATABASE restored');
	$node->command_ok([ 'pg_dump', "--file=$root/dump.sql", 'postgres' ], 'dump after a role is renamed and another dropped');
	run_sql(slurp_file("$root/dump.sql"), 'restored');
	for my $database (qw(postgres restored))
	{
		is(run_sql("SET ROLE $_;" . format_ingest('tenants', 'ann'), $database), '1|0|1', "$database: $_ keeps its state")
		  for 'anne', '"Cy Jr."';
		is(run_sql('SET ROLE successor;' . format_ingest('tenants', 'bob'), $database),
			'2|2|0', "$database: the state of a dropped role applies to nobody");
	}
};

subtest 'enabling and disabling row-level security' => sub {
	my $ingest = format_ingest('secured');
	my $set_up = format_inbox('secured') . 'CREATE ROLE loader; CREATE ROLE tenant;
		CREATE TABLE secured (id text, version int); CREATE POLICY all_rows ON secured USING (true);
		GRANT ALL ON secured TO PUBLIC;';

	write_csv('secured', 'U,a,1');
	run_sql("$set_up SET ROLE loader; $ingest");
	run_sql('ALTER TABLE secured ENABLE ROW LEVEL SECURITY');
	is(run_sql("SET ROLE tenant; $ingest"), '1|0|0', 'the files are new to another role');
	is(run_sql("SET ROLE loader; $ingest"), '0||', 'but not to the role that applied them');
	run_sql('ALTER TABLE secured DISABLE ROW LEVEL SECURITY');
	is(run_sql("SET ROLE loader; $ingest"), '0||', 'nor after it is disabled');
};

subtest 'key equality' => sub {
	my $long_text = run_sql(q{SELECT string_agg(md5(i::text), '') FROM generate_series(1, 300) i});
	my $long_bits = unpack 'B*', pack 'H*', $long_text;

	# The type, a deleted key, an equal key and a different key
	my @cases = (
		[ 'text', "${long_text}a", "${long_text}a", "${long_text}b" ],
		[ 'varbit', "${long_bits}0", "${long_bits}0", "${long_bits}1" ],
		[ 'numeric', '1.0', '1.000', '1.001' ],
		[ 'bpchar', 'a', '"a  "', 'b' ],
		[ 'numeric[]', '{1.0}', '{1}', '{2}' ],
		[ 'float8', '0', '-0', '1' ],
		[ 'tsvector', 'a b', 'b a', 'a c' ]);
	if (run_sql(q{SELECT count(*) > 0 FROM pg_collation WHERE collprovider = 'i'}) eq 't')
	{
		run_sql(q{CREATE COLLATION ignore_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false)});
		push @cases, [ 'text COLLATE ignore_case', $long_text, uc $long_text, "${long_text}a" ];
	}
	for my $index (0 .. $#cases)
	{
		my ($type, $deleted, $equal, $different) = @{ $cases[$index] };
		my $name = "keys_$index";
		my $ingest = format_ingest($name);
		my $set_up = format_inbox($name) . "ALTER FOREIGN TABLE ${name}_inbox ALTER id TYPE $type;
			CREATE TABLE $name (id $type, version int);";

		write_csv($name, "D,$deleted,10");
		run_sql($set_up . $ingest);
		write_csv($name, "U,$equal,5", "U,$different,5");
		is(run_sql($ingest), '1|1|1', $type);
	}

	write_csv('keys_0', 'U,absent,1');
	is( run_sql(
				'BEGIN;'
			  . format_ingest('keys_0')
			  . q{SELECT pg_stat_get_xact_numscans(indrelid), pg_stat_get_xact_numscans(indexrelid)
				FROM rownum.ingest_records JOIN pg_index ON indrelid = deleted_keys WHERE target = 'keys_0'::regclass::oid; COMMIT}),
		"1|1|0\n0|1",
		'a lookup is one index scan');
};

subtest 'changes of type' => sub {
	my $set_up = format_inbox('typed') . 'CREATE DOMAIN code AS int; CREATE TABLE typed (id code, version int);';
	write_csv('typed', 'D,-1,10');
	run_sql($set_up . format_ingest('typed'));
	is( $node->psql(
			'postgres', 'ALTER DOMAIN code ADD CHECK (VALUE > 0); ALTER TABLE typed ALTER id TYPE numeric; DROP DOMAIN code'),
		0,
		'tombstones do not depend on a domain');
	write_csv('typed', 'U,-1.0,5');
	is(run_sql(format_ingest('typed')), '1|0|1', 'they follow the target to a variable-length type');
};

subtest 'USING expressions' => sub {
	my $ingest = format_ingest('scaled');
	my $conversion = 'ALTER version TYPE bigint USING version * 1000';
	my $set_up = format_inbox('scaled') . 'CREATE TABLE scaled (id text, version int, other int);';

	write_csv('scaled', 'D,a,10');
	run_sql("$set_up $ingest ALTER TABLE scaled ALTER version TYPE bigint USING version::bigint, ALTER other TYPE int USING 1");
	is(run_sql($ingest), '0||', 'a plain cast, or USING on another column, needs no conversion');
	run_sql("ALTER TABLE scaled $conversion");
	write_csv('scaled', 'U,a,5000');
	my ($tombstones) = ($node->psql('postgres', $ingest))[2] =~ /converted with USING.*Alter the column of (\S+)/s;
	ok($tombstones, 'the call fails until the tombstones are converted') or return;
	is(run_sql("ALTER TABLE $tombstones $conversion; $ingest"), '1|0|1', 'the remedy works');
	is(run_sql("ALTER TABLE scaled $conversion; DELETE FROM $tombstones; $ingest"), '0||', 'an empty table needs no conversion');

	write_csv('scaled', 'D,b,10');
	run_sql("$ingest ALTER TABLE scaled DROP version; ALTER TABLE scaled RENAME other TO version");
	like(($node->psql('postgres', $ingest))[2], qr/"version" was dropped/, 'tombstones do not pass to another column');
};

subtest 'without latest_by' => sub {
	run_sql(format_inbox('unordered') . 'CREATE TABLE unordered (id text, version int)');
	for my $step ([ 'U,a,1', 'a|1' ], [ 'D,a,9', '' ], [ 'U,a,2', 'a|2' ])
	{
		write_csv('unordered', $step->[0]);
		run_sql(format_ingest('unordered', undef, 'NULL'));
		is(run_sql('TABLE unordered'), $step->[1], "after $step->[0]");
	}
};

subtest 'partitions' => sub {
	run_sql(
		format_inbox('parent') . format_inbox('part') . q{
		CREATE TABLE parent (id text, version int) PARTITION BY LIST (id);
		CREATE TABLE part (version int, id text);
		ALTER TABLE parent ATTACH PARTITION part DEFAULT});
	write_csv('parent', 'D,a,10', 'D,c,10');
	run_sql(format_ingest('parent'));
	write_csv('part', 'U,a,5', 'D,b,10', 'D,c,20');
	is(run_sql(format_ingest('part')), '1|0|1', 'the tombstones of a parent apply to its partition');
	write_csv('parent', 'U,b,5', 'U,c,15');
	is(run_sql(format_ingest('parent')), '1|0|2', 'the newest tombstone in the tree applies to the parent');
	write_csv('part', 'U,a,6');
	run_sql('ALTER TABLE parent ALTER version TYPE bigint');
	is(run_sql(format_ingest('part')), '1|0|1', 'those of a parent still apply after a change of type');
	like(
		($node->psql('postgres', q{SELECT rownum.forget('part');} . format_ingest('part', undef, 'NULL')))[2],
		qr/cannot order the files of "part" against those applied to "parent"/,
		'input order needs a single log');
};

subtest 'unlogged tables' => sub {
	my $PARTITIONED = 'CREATE TABLE %1$s (id text, version int) PARTITION BY LIST (id);
		CREATE %2$s TABLE %1$s_part PARTITION OF %1$s DEFAULT;';
	my %definitions = (
		whole => 'CREATE UNLOGGED TABLE whole (id text, version int);',
		inherited => 'CREATE UNLOGGED TABLE inherited (id text, version int); CREATE TABLE child () INHERITS (inherited);',
		partitioned => sprintf($PARTITIONED, 'partitioned', 'UNLOGGED'),
		made_unlogged => sprintf($PARTITIONED, 'made_unlogged', ''),
		made_logged => sprintf($PARTITIONED, 'made_logged', 'UNLOGGED'));
	my $set_up = format_inbox('crash');

	write_csv('crash', 'U,a,1');
	run_sql($set_up . join '', map { $definitions{$_} . format_ingest($_, 'crash') } sort keys %definitions);
	run_sql('ALTER TABLE made_unlogged_part SET UNLOGGED; ALTER TABLE made_logged_part SET LOGGED; CREATE DATABASE copied');
	$node->command_ok([ 'pg_dump', "--file=$root/unlogged.sql", 'postgres' ], 'dump');
	run_sql(slurp_file("$root/unlogged.sql"), 'copied');
	is(run_sql(format_ingest('partitioned', 'crash'), 'copied'), '0||', 'a restore is no crash');
	$node->restart;
	is(run_sql(format_ingest('partitioned', 'crash')), '0||', 'a restart is no crash');

	$node->stop('immediate');
	$node->start;
	is(run_sql(format_ingest('whole', 'crash')), '1|1|0', 'an unlogged target is reloaded');
	is(run_sql(format_ingest('made_logged', 'crash') . 'TABLE made_logged'), "0||\na|1", 'a logged partition loses nothing');
	run_sql('ALTER TABLE partitioned_part SET LOGGED');
	for my $target (qw(inherited partitioned made_unlogged))
	{
		my $ingest = format_ingest($target, 'crash');
		my ($remedy) = ($node->psql('postgres', $ingest))[2] =~ /has lost rows.*(SELECT rownum\.forget.*;)/s;

		ok($remedy, "$target: the call fails with a remedy") or next;
		run_sql($remedy);
		is(run_sql($ingest . $ingest), "1|1|0\n0||", "$target: the remedy works");
	}
};

done_testing();
