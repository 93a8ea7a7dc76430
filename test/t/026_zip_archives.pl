# A zip archive means its data members, and no compression lifts the limits on memory.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use Compress::Zlib    qw(crc32);
use Cwd               qw(abs_path);
use IO::Compress::Zip qw(:constants);
use IPC::Run          qw(run);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node define_table force_workers);
use Session;
use Test::More;

my $node = start_node('zip_archives');
my $root = abs_path(PostgreSQL::Test::Utils::tempdir);

# Returns a zip archive of these names and contents.
sub make_zip
{
	my @members = @_;
	my ($archive, $zip);
	while (my ($name, $content) = splice @members, 0, 2)
	{
		my @settings = (Name => $name, Efs => 1);
		if   ($zip) { $zip->newStream(@settings) }
		else        { $zip = IO::Compress::Zip->new(\$archive, @settings) }
		$zip->print($content);
	}
	$zip->close;
	return $archive;
}

# Returns a zip archive of a.csv, whose data is already compressed by $method.
sub wrap_in_zip
{
	my ($method, $data, $text, $declared_size) = @_;
	my $fields = pack 'vvvVVVVvv', 63, $method == ZIP_CM_LZMA ? 2 : 0, $method, 0, crc32($text), length $data,
	  $declared_size // length $text, 5, 0;
	my $local   = "PK\3\4${fields}a.csv$data";
	my $central = "PK\1\2" . pack('v', 63) . $fields . pack('vvvVV', 0, 0, 0, 0, 0) . 'a.csv';
	return "$local${central}PK\5\6" . pack 'vvvvVVv', 0, 0, 1, 1, length $central, length $local, 0;
}

sub compress_with
{
	my ($text, @command) = @_;
	run(\@command, \$text, \my $compressed) or die $command[0];
	return $compressed;
}

# Writes or replaces a file below $root, and returns its path.
sub write_named_file
{
	my ($name, $bytes) = @_;
	mkdir "$root/$1" if $name =~ m{^(.*)/};
	unlink "$root/$name";
	append_to_file("$root/$name", $bytes);
	return "$root/$name";
}

# Returns the rows and messages of $sql, without $root.
sub run_sql
{
	my ($sql) = @_;
	my (undef, $rows, $messages) = $node->psql('postgres', "SET client_encoding = 'UTF8'; $sql");
	return ($rows . $messages =~ s/^psql:<stdin>:\d+: /\n/mgr) =~ s/\Q$root\E\///gr;
}

sub query_path
{
	my ($path, $query, $columns) = @_;
	return run_sql(
		'BEGIN;' . define_table($path, $columns // 'id int, v text, _file text, _line bigint') . ($query // 'TABLE t'));
}

my $archive = write_named_file(
	'x=1.ZIP',
	make_zip(
		'b.csv'            => "v;id\nfrom b;1",
		'README.md'        => 'x',
		"\xC3\xA9\xE2\x82\xAC.csv" => "\xFF\xFE" . "id,v\n3,wide\n" =~ s/(.)/$1\0/sgr,
		'./a.csv'          => "id,v\n1,from a\n2,only a\n",
		'empty.csv'        => '',
		'__MACOSX/._a.csv' => 'x'));
is( query_path($archive),
	"1|from a|x=1.ZIP/a.csv|2\n2|only a|x=1.ZIP/a.csv|3\n1|from b|x=1.ZIP/b.csv|2\n"
	  . "3|wide|x=1.ZIP/\xC3\xA9\xE2\x82\xAC.csv|2",
	'members are read in name order, each with its own header, encoding and lines');
is(query_path($archive, q{SELECT v FROM rownum.latest(NULL::t, key => 'id', latest_by => '_line') WHERE id = 1}),
	'from b', 'the later name wins a tie');
is( run_sql(
		"BEGIN; SET client_min_messages = warning; SELECT rownum.attach('t', '"
		  . write_named_file('y=1.zip', make_zip('day=2/a.csv' => "id\n7\n", 'day=1/a.csv' => "id\n8\n"))
		  . "'); TABLE t"),
	"t\n8|1\n7|2",
	'attach finds Hive directories in an archive, but not in its name');

# Returns an archive of 1.csv to $member_count.csv in descending order, with these IO::Compress::Zip settings.
sub make_descending_zip
{
	my ($member_count, @settings) = @_;
	my ($bytes, $zip);
	for my $id (reverse 1 .. $member_count)
	{
		my @member = (Name => sprintf('%03d.csv', $id), @settings);
		if   ($zip) { $zip->newStream(@member) }
		else        { $zip = IO::Compress::Zip->new(\$bytes, @member) }
		$zip->print($id == 2 ? '' : "id,v\n$id,PK\7\10\n");
	}
	$zip->close;
	return $bytes;
}

my %layouts = (
	'deflate'                       => [ Stream => 0 ],
	'deflate with data descriptors' => [ Stream => 1 ],
	'stored'                        => [ Stream => 0, Method => ZIP_CM_STORE ],
	'stored with data descriptors'  => [ Stream => 1, Method => ZIP_CM_STORE ],
	'bzip2'                         => [ Stream => 0, Method => ZIP_CM_BZIP2 ],
	'Zip64'                         => [ Stream => 0, Zip64  => 1 ],
	'Zip64 with data descriptors'   => [ Stream => 1, Zip64  => 1 ],
	'long local headers'            => [ ExtraFieldLocal => [ ab => 'x' x 2000 ] ]);
for my $name (sort keys %layouts)
{
	my $path = write_named_file('descending.zip', make_descending_zip(5, @{ $layouts{$name} }));
	is(query_path($path, 'SELECT id FROM t'), "1\n3\n4\n5", "members stored in descending order: $name");
}
my $damaged = make_descending_zip(5, @{ $layouts{stored} }) =~ s/\n4,/\n9,/r;
like(
	query_path(write_named_file('descending.zip', $damaged)),
	qr{could not decompress file "descending.zip/004.csv": ZIP bad CRC},
	'the checksum is verified after a backward step');

is( query_path(
		write_named_file('surrogate.zip', make_zip('a.csv' => "\xFF\xFE" . pack 'v*', unpack('C*', "id,v\n1,"), 0xD800, 10)),
		q{SELECT file, line, record FROM rownum.rejects('t')}),
	'surrogate.zip/a.csv|2|1,\xd8',
	'a rejected record shows the invalid byte of the file');

my $invalid = write_named_file('invalid.zip', make_zip('a.csv' => "id,v\n1,a\n", 'b.csv' => "id,v\n2,b\nx,c\n"));
like(query_path($invalid), qr{file "invalid.zip/b.csv", line 3, column "id"}, 'an error names the member');
is(query_path($invalid, q{SELECT id FROM t WHERE _file LIKE '%a.csv'}), '1', 'members are pruned');
like(
	query_path(write_named_file('twice.zip', make_zip('a.csv' => "id,v\n", 'a.csv' => "id,v\n"))),
	qr/more than one member "a.csv"/,
	'two members of one name');
like(
	query_path(write_named_file('mixed.zip', make_zip('a.csv' => "id,v\n1,a\n", 'b.dat' => 'x')), 'SELECT id FROM t'),
	qr{\A1\nWARNING:  data file "mixed.zip/b.dat" is not read},
	'another format beside delimited files');
is(query_path(write_named_file('dat.zip', make_zip(map { ("$_.dat" => "id,v\n$_,a\n") } 2, 1)), 'SELECT id FROM t'),
	"1\n2", 'only other suffixes');
like(query_path(write_named_file('none.zip', "PK\5\6" . "\0" x 18)), qr/ERROR: .*none\.zip/, 'no member');

my @numbers = map { $_ * 7 % 40 } 0 .. 39;
write_named_file("many/$_.csv.zip", make_zip(map { ("$_.csv" => "id,v\n" . "$_,a\n" x 500) } @numbers)) for 1, 3;
write_named_file('many/2.csv', "id,v\n1,a\n");
is( query_path(
		"$root/many",
		force_workers($_) . 'SET rownum.chunk_size = 100; SELECT count(*), sum(id), count(DISTINCT _file) FROM t'),
	'40001|780001|81',
	"archives among other files, with $_ workers") for 0, 2;
is( run_sql(
		"BEGIN; IMPORT FOREIGN SCHEMA many FROM SERVER rownum INTO public OPTIONS (path '$root/many');
		SELECT ftoptions[1] FROM pg_foreign_table ORDER BY 1") =~ s/\nNOTICE.*//sr,
	"filename=many/1.csv.zip\nfilename=many/2.csv\nfilename=many/3.csv.zip",
	'an archive is imported as one table');

# ingest
my @delivery = ('b.csv' => "v,id\nb,1\nb,2", 'a.csv' => "id,v\n1,a\n3,a\n");
write_named_file('inbox/1.zip', make_zip(@delivery));
run_sql(define_table("$root/inbox/*", 'id int, v text') . 'CREATE TABLE target (id int PRIMARY KEY, v text)');
my $ingest = q{SELECT * FROM rownum.ingest('target', 't', key => 'id');
	SELECT string_agg(id || v, ' ' ORDER BY id) FROM target};
is(run_sql($ingest), "inbox/1.zip|4|0|3|1|0|0|0\n1b 2b 3a", 'ingest applies members in order, with no final newline');
is(run_sql($ingest), '1b 2b 3a',                            'an archive is applied once');
my $second = make_zip('a.csv' => "id,v\n1,c\n", 'b.csv' => "id,v\n4,c\n");
write_named_file('inbox/2.zip', substr $second, 0, -10);
like(run_sql($ingest), qr{\A1b 2b 3a\nNOTICE:  skipping possibly incomplete file "inbox/2.zip"}, 'an incomplete archive');
utime 1, 1, "$root/inbox/2.zip";
like(run_sql($ingest), qr{ERROR:  could not decompress file "inbox/2.zip"}, 'an archive that stays incomplete');
write_named_file('inbox/2.zip', $second);
is(run_sql($ingest), "inbox/2.zip|2|0|1|1|0|0|0\n1c 2b 3a 4c", 'the completed archive');
run_sql('DROP FOREIGN TABLE t');

# Estimates and limits
my %compressors = (
	gzip  => sub { compress_with(@_, 'gzip') },
	zstd  => sub { compress_with(@_, 'zstd', '-q') },
	xz    => sub { compress_with(@_, 'xz', '-0') },
	bzip2 => sub { compress_with(@_, 'bzip2', '-1') },
	lz4   => sub { compress_with(@_, 'lz4', '-q') },
	zip   => sub { make_zip('a.csv' => @_) });
my $sample = "id,v\n" . join '', map { sprintf "%06d,the same text in each row\n", $_ * 7919 % 1_000_000 } 1 .. 200_000;
for my $name (qw(bzip2 lz4 zip))
{
	my $compressed = $compressors{$name}->($sample);
	my ($rows) = query_path(write_named_file("rows.$name", $compressed), 'EXPLAIN TABLE t') =~ /rows=(\d+)/;
	cmp_ok(abs($rows / 200_000 - 1), '<', 0.25, "the row estimate for $name");
	like(query_path(write_named_file("rows.$name", substr $compressed, 0, 100), 'EXPLAIN TABLE t'),
		qr/\AForeign Scan/, "truncated $name is planned");
}

# Concatenated frames expand to 128MB, and are quick to compress.
my $block = ('x' x 1023 . "\n") x 1024;
for my $name (sort keys %compressors)
{
	my $expand = sub {
		my ($text) = @_;
		return $name eq 'zip' ? make_zip('a.csv' => $text x 128) : $compressors{$name}->($text) x 128;
	};
	my $session = Session->new($node);
	my $count_rows = sub {
		my $table = define_table(write_named_file("large.$name", @_), 'v text', "header 'false'");
		return $session->run("BEGIN; $table SELECT count(*) FROM t; ROLLBACK");
	};
	$session->run(q{SET rownum.max_record_size = '1MB'; SET max_parallel_workers_per_gather = 0});
	my $initial_kilobytes = $session->read_status_kilobytes('VmHWM');
	like($count_rows->($expand->($block)),       qr/^131072$/m,       "128MB of rows in $name");
	like($count_rows->($expand->('x' x 2**20)), qr/max_record_size/, "a record of 128MB in $name");
	cmp_ok($session->read_status_kilobytes('VmHWM') - $initial_kilobytes, '<', 64 * 1024, "the memory for $name")
	  unless $ENV{CHECKER};
	$session->end;
}

# The error arises in libarchive's read callback.
my $reading = Session->new($node);
my $changing = write_named_file('changing.zip', make_zip('a.csv' => $sample));
$reading->run('BEGIN;' . define_table($changing, 'id int, v text') . 'DECLARE c CURSOR FOR TABLE t; FETCH c');
truncate $changing, 1000 or die "truncate: $!";
like($reading->run('MOVE ALL c'), qr/changed while it was being read/, 'an archive that changes during a scan');
is($reading->run('ROLLBACK; SELECT 1'), '1', 'the session continues');
$reading->end;

# The .lzma format has a mode, a dictionary size and a text size before its data.
my $text = "id,v\n1,a\n";
my ($mode, $lzma) = unpack 'a x12 a*', compress_with($text, 'xz', '--format=lzma', '-0');
my %members = (
	'LZMA'                    => [ ZIP_CM_LZMA, pack('vvaV', 0, 5, $mode, 2**20) . $lzma, 0 ],
	'LZMA with a 1GB dictionary' => [ ZIP_CM_LZMA, pack('vvaV', 0, 5, $mode, 2**30) . $lzma, 1 ],
	'xz'                      => [ 95, compress_with($text, 'xz', '-0'), 1 ]);
for my $name (sort keys %members)
{
	my ($method, $data, $is_limited) = @{ $members{$name} };
	is(query_path(write_named_file('m.zip', wrap_in_zip($method, $data, $text)), 'SELECT id FROM t'),
		'1', "a small member in $name");
	my $result = query_path(write_named_file('m.zip', wrap_in_zip($method, $data, $text, 2**28)));
	is($result =~ /dictionary may be larger than 128MB/ ? 1 : 0, $is_limited, "a member of 256MB in $name");
}

done_testing();
