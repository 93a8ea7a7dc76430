#!/usr/bin/perl
# A server's directory lets other roles read that directory, and nothing else
use strict;
use warnings;

use Cwd        qw(abs_path);
use File::Path qw(make_path);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

use FindBin;
use lib "$FindBin::RealBin/../perl";
use ReaderTest qw(start_node);

my $node = start_node('delegation');
my $root = abs_path(PostgreSQL::Test::Utils::tempdir);

make_path(map { "$root/$_" } qw(in[1]/sub in[1]/links in[1]/swap outside));
my $inbox = "$root/in[1]";
append_to_file("$inbox/$_.csv",      "name\n$_\n") for qw(a sub/b swap/a swap/b);
append_to_file("$root/outside/$_.csv", "name\nsecret\n") for qw(a b);

sub make_link
{
	my ($path, $target) = @_;
	symlink $target, $path or die "could not link $path: $!";
	return;
}
make_link("$root/alias",            $inbox);
make_link("$inbox/links/file.csv",  "$root/outside/a.csv");
make_link("$inbox/links/subdirectory",    '../../outside');
make_link("$inbox/links/broken.csv", "$root/outside/none.csv");

$node->safe_psql(
	'postgres', qq{
	CREATE ROLE delegate;
	CREATE ROLE other_role;
	GRANT CREATE ON SCHEMA public TO delegate, other_role;
	CREATE SERVER inbox FOREIGN DATA WRAPPER rownum_fdw
		OPTIONS (directory '$inbox/');
	CREATE SERVER alias FOREIGN DATA WRAPPER rownum_fdw
		OPTIONS (directory '$root/alias');
	GRANT USAGE ON FOREIGN SERVER inbox, alias TO delegate;});

# Returns the rows and the errors.
sub run_as
{
	my ($role, $sql) = @_;
	my (undef, $rows, $errors) =
	  $node->psql('postgres', "BEGIN; SET ROLE $role;\n$sql");
	return $rows . $errors;
}

sub build_create_sql
{
	my ($path, $server) = @_;
	$server //= 'inbox';
	return "CREATE FOREIGN TABLE t (name text) SERVER $server
		OPTIONS (filename '$path');";
}

sub read_path
{
	my ($path, $server) = @_;
	return run_as('delegate',
		build_create_sql($path, $server) . q{SELECT string_agg(name, ' ') FROM t});
}

is(read_path('a.csv'),          'a',     'a file');
is(read_path('./sub//'),        'sub/b', 'a directory');
is(read_path('su?/*.csv'),      'sub/b', 'a pattern');
is(read_path('a.csv', 'alias'), 'a',     'the directory itself can be a link');
is(read_path('.?/outside'),     '',      'no wildcard matches the parent');
like(read_path($_), qr/cannot contain "\.\."/, "$_ is rejected")
  for qw(.. ../outside/a.csv sub/../../outside */..);
like(read_path($_), qr/cannot follow symbolic link/, "$_ is rejected")
  for qw(. links links/file.csv links/subdirectory/ links/subdirectory/a.csv
  links/subdirectory/none.csv links/broken.csv links/*/a.csv);

like(read_path("$inbox/a.csv"),
	qr/pg_read_server_files/, 'an absolute path requires pg_read_server_files');
like(
	run_as('NONE', build_create_sql("$inbox/a.csv") . 'TABLE t'),
	qr/absolute path .* is not allowed/,
	'a server with a directory rejects absolute paths');
like(read_path('a.csv', 'rownum'),
	qr/is not absolute/, 'a relative path needs a directory');
like(
	run_as('other_role', build_create_sql('a.csv')),
	qr/permission denied for foreign server/,
	'the server requires USAGE');
like(
	run_as(
		'delegate', "CREATE SERVER mine FOREIGN DATA WRAPPER rownum_fdw
			OPTIONS (directory '$root')"),
	qr/pg_read_server_files/,
	'delegating requires pg_read_server_files');

my $owner_setup = 'ALTER SERVER inbox OWNER TO delegate; SET ROLE delegate;'
  . build_create_sql('a.csv') . 'PREPARE q AS TABLE t; EXECUTE q;';
like(
	run_as('NONE', "$owner_setup ALTER SERVER inbox OPTIONS (SET directory '$root')"),
	qr/pg_read_server_files/,
	'the server owner also requires pg_read_server_files');
like(
	run_as(
		'NONE', "$owner_setup ALTER SERVER inbox OPTIONS (DROP directory); EXECUTE q"),
	qr/is not absolute/,
	'a cached plan detects the dropped directory option');

# Planning lists the files before the executor checks privileges.
my $denied_output = run_as('delegate',
	build_create_sql('links')
	  . 'SET ROLE other_role; SET client_min_messages = debug5; EXPLAIN TABLE t');
like($denied_output, qr/permission denied for foreign table/, 'EXPLAIN is denied');
unlike($denied_output, qr/\.csv|subdirectory/, 'the denied EXPLAIN reveals no path');

# The same file, reached through a link, passes every check of its identity.
like(
	run_as(
		'delegate', build_create_sql('swap') . qq{
DECLARE c CURSOR FOR TABLE t; FETCH c;
\\! mv '$inbox/swap' '$root/moved' && ln -s '$root/moved' '$inbox/swap'
FETCH c;}),
	qr{\Aswap/a(?!\s*swap).*ERROR:.*swap/b\.csv}s,
	'a directory that becomes a link during a scan is not followed');

done_testing();
