#!/usr/bin/perl
# Who may define and read foreign tables, and that dumps keep working
use strict;
use warnings;

use Cwd qw(abs_path);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = PostgreSQL::Test::Cluster->new('privileges');
$node->init;
$node->start;
$node->safe_psql(
	'postgres', q{
	CREATE ROLE table_owner LOGIN;
	CREATE ROLE other_role LOGIN;
	CREATE DATABASE shop OWNER table_owner;
	CREATE DATABASE restored;});
$node->safe_psql('shop', 'CREATE EXTENSION rownum');

my $directory = abs_path(PostgreSQL::Test::Utils::tempdir);
append_to_file("$directory/a.csv", "id,price\n1,2.50\n");

# Returns the rows, or else the error.
sub run_as
{
	my ($role, $sql) = @_;
	my ($status, $rows, $error) =
	  $node->psql('shop', $sql, extra_params => [ '-U', $role ]);
	return $status == 0 ? $rows : $error;
}

my $create = qq{CREATE FOREIGN TABLE t (id int, price numeric) SERVER rownum
	OPTIONS (filename '$directory/a.csv')};
like(run_as('table_owner', $create),
	qr/pg_read_server_files/, 'setting filename requires pg_read_server_files');

$node->safe_psql('shop', 'GRANT pg_read_server_files TO table_owner');
is(run_as('table_owner', "$create; TABLE t"), '1|2.50', 'pg_read_server_files is sufficient');

$node->safe_psql('shop', 'REVOKE pg_read_server_files FROM table_owner');
is(run_as('table_owner', 'TABLE t'), '1|2.50', 'reading does not require it');
like(
	run_as('table_owner', "ALTER FOREIGN TABLE t OPTIONS (SET filename '$directory')"),
	qr/pg_read_server_files/,
	'changing filename requires it');

like(run_as('other_role', 'TABLE t'),
	qr/permission denied/, 'table privileges apply');
run_as('table_owner', 'GRANT SELECT (id) ON t TO other_role');
is(run_as('other_role', 'SELECT id FROM t'), '1', 'a granted column is readable');
like(run_as('other_role', 'SELECT price FROM t'),
	qr/permission denied/, 'other columns are not readable');

$node->command_ok(
	[ 'pg_dump', '-U', 'table_owner', '-f', "$directory/dump.sql", 'shop' ],
	"the database's owner can dump it");
$node->command_ok(
	[ 'psql', '-X', '-v', 'ON_ERROR_STOP=1', '-f', "$directory/dump.sql", 'restored' ],
	'the dump restores');
is($node->safe_psql('restored', 'TABLE t'), '1|2.50', 'the restored table is readable');

done_testing();
