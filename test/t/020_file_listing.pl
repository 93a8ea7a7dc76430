#!/usr/bin/perl
# Which files a filename option selects, and in what order
use strict;
use warnings;

use Cwd            qw(abs_path);
use File::Basename qw(dirname);
use File::Path     qw(make_path);
use POSIX          qw(mkfifo);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = PostgreSQL::Test::Cluster->new('listing');
$node->init;
$node->start;
$node->safe_psql('postgres', 'CREATE EXTENSION rownum');

my $root = abs_path(PostgreSQL::Test::Utils::tempdir);

# Each file has one row, which is its own name.
sub make_files
{
	my @names = @_;
	for my $name (@names)
	{
		make_path(dirname("$root/$name"));
		append_to_file("$root/$name", "name\n$name\n");
	}
	return;
}

sub make_link
{
	my ($name, $target) = @_;
	symlink $target, "$root/$name" or die "could not link $name: $!";
	return;
}

# Returns the rows followed by any warning, or else the error.
sub read_path
{
	my ($path, $file_order) = @_;
	my $options = $file_order ? ", file_order '$file_order'" : '';
	my ($status, $rows, $error) = $node->psql(
		'postgres', qq{
		BEGIN;
		CREATE FOREIGN TABLE t (name text) SERVER rownum
			OPTIONS (filename '$root/$path'$options);
		SELECT string_agg(name, ' ') FROM t;});
	return $status == 0 ? $rows . $error : $error;
}

make_files(
	qw(in/b.csv in/B.TSV in/a/z.txt in/a.csv in/a0.csv in/notes.md in/_SUCCESS
	  in/.b.csv in/_tmp/c.csv in/.git/d.csv));
my $expected_files = 'in/B.TSV in/a.csv in/a/z.txt in/a0.csv in/b.csv';
is(read_path('in'),  $expected_files, 'a directory is its data files, in byte order');
is(read_path('in/'), $expected_files, 'a trailing slash changes nothing');
is(read_path('in/notes.md'), 'in/notes.md', 'a named file has any suffix');
is(read_path('in/.b.csv'),   'in/.b.csv',   'a named file can be hidden');
is( read_path('in/*.csv'),
	'in/a.csv in/a0.csv in/b.csv',
	'wildcards skip hidden files');
is(read_path('in/*/*'),     'in/a/z.txt',        'wildcards skip hidden directories');
is(read_path('in/_*/*'),    'in/_tmp/c.csv',     'an explicit prefix matches hidden names');
is(read_path('in/[ab].c?v'), 'in/a.csv in/b.csv', 'brackets and ? match');
is(read_path('i?/*/z.txt'), 'in/a/z.txt', 'a match need not contain the rest of the pattern');
is(read_path('in/[a]'),     'in/a/z.txt', 'a directory that matches is read');
is(read_path('in/*.none'),  '',           'no match is an empty table');
like(read_path('in/**/*.csv'), qr/"\*\*" is not supported/, '** is rejected');

make_files('odd/[1].csv', 'odd/1.csv', 'odd/[x]/a.csv', 'odd/x/a.csv');
is(read_path('odd/[1].csv'), 'odd/[1].csv', 'a file that exists is literal');
is(read_path('odd/[x]/*'), 'odd/[x]/a.csv', 'a directory that exists is literal');

make_path("$root/empty");
is(read_path('empty'), '', 'an empty directory is an empty table');
for my $path (qw(none.csv none/*.csv in/a.csv/b.csv))
{
	like(
		read_path($path),
		qr/could not find file or directory "\Q$root\/$path\E"/,
		"$path is missing");
}

make_files('links/sub/a.csv');
make_link('links/sub/up', '..');
make_link('links/self',   'self');
make_link('links/broken', 'nowhere');
make_link('links/z.csv',  '../in/a.csv');
is( read_path('links'),
	'links/sub/a.csv in/a.csv',
	'links are followed, except in cycles');
make_link('links/lost.csv', 'nowhere');
like(read_path('links'), qr/could not find.*lost\.csv/, 'a broken link to a data file is an error');

make_files('pipe/a.csv');
mkfifo("$root/pipe/b.csv", oct 600) or die "could not make a FIFO: $!";
for my $path (qw(pipe pipe/b.csv pipe/*))
{
	like(read_path($path), qr/b\.csv" is not a regular file/, "FIFO in $path");
}

make_files('packed/a.csv', 'packed/b.CSV.gz');
is( read_path('packed'),
	'packed/a.csv packed/b.CSV.gz',
	'a compressed name is not skipped');

my @data_files = map { "names/$_" }
  qw(000000_0 0000_part_00 20240102.gz _day=1/a.csv b.psv c.TAB);
make_files(@data_files, map { "names/$_" }
	  qw(README _0001 day5.csv.part day5.md5 manifest.json));
is(read_path('names'), "@data_files", 'suffixes, numbered files and _name=value');
is(read_path('names/*/*'), 'names/_day=1/a.csv', 'a wildcard matches _name=value');

for my $name (qw(1.dat 1.zip 1.snappy.parquet 1.jsonl.gz 1.XLSX 1.avro 1.orc 1.json export.gz))
{
	make_files("other/$name.d/$name");
	like(read_path("other/$name.d"),
		qr/ERROR:  data file ".*\Q$name\E" is not read/, "only $name");
}
make_files('other/a.csv');
like(read_path('other'),
	qr{^other/a\.csv.*WARNING:  9 data files are not read, including ".*/1\.XLSX"},
	'one warning counts the other data files');
is(read_path('other/*/*.dat'), 'other/1.dat.d/1.dat', 'a wildcard reads one');

make_files('mounts/day=a/x.csv');
make_link('mounts/day=b', 'nowhere');
for my $path (qw(mounts mounts/*/x.csv))
{
	like(read_path($path), qr/could not find.*day=b/, "broken Hive link in $path");
}

my @natural = map { "order/$_.csv" }
  ('a', 'a01', 'a1', 'a01b', 'a2', 'a10', 'a' . '9' x 30, 'a1' . '0' x 30, 'a_');
my @by_path = sort @natural;
make_files(@natural);
is(read_path('order'), "@by_path", 'file_order defaults to path');
is(read_path('order', 'path'), "@by_path", 'file_order path');
is(read_path('order', 'natural'), "@natural", 'file_order natural');
utime 0, 2, map { "$root/$_" } @by_path;
utime 0, 1, "$root/$by_path[-1]";
is(read_path('order', 'modified'), "@by_path[-1, 0 .. $#by_path - 1]",
	'file_order modified breaks ties by path');

my @many = map { sprintf 'many/%02d/%05d.csv', $_ / 1000, $_ } 0 .. 2999;
make_files(reverse @many);
ok(read_path('many') eq "@many", 'thousands of files are sorted');

done_testing();
