# Compressed files, and files in other encodings, return the same rows as plain UTF-8 files.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use Compress::Zlib     qw(crc32);
use Cwd                qw(abs_path);
use IO::Compress::Gzip ();
use IO::Compress::Zip  qw(:constants);
use IPC::Run           qw(run);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node write_file define_table read_file force_workers);
use Test::More;

my $node = start_node('streams');

sub compress_gzip
{
	my ($text, @options) = @_;
	IO::Compress::Gzip::gzip(\$text, \my $compressed, @options) or die 'gzip';
	return $compressed;
}

sub compress_zstd
{
	my ($text, @options) = @_;
	run([ 'zstd', '-q', @options ], \$text, \my $compressed) or die 'zstd';
	return $compressed;
}

sub flip_bit
{
	my ($bytes, $offset) = @_;
	substr $bytes, $offset, 1, substr($bytes, $offset, 1) ^ "\x01";
	return $bytes;
}

srand 1;
my $small = qq{\xEF\xBB\xBFid,name\r\n1,"a\nb"\r\n\r\n2,c};
my $expected_rows  = qq{(1,"a\nb") (2,c)};
my $large = join '', "id,name\n",
  map { qq{$_,"} . rand() . qq{\n"\n} } 1 .. 30_000;
my @digest_query = (
	query => q{SELECT count(*), md5(string_agg(t::text, '' ORDER BY id)) FROM t},
	chunk_sizes => [ 100, 262_144 ]);
my $expected_digest = read_file($node, $large, @digest_query);
like($expected_digest, qr/^30000\|/, 'the plain file');

for ([ gzip => \&compress_gzip ], [ zstd => \&compress_zstd ])
{
	my ($name, $compress) = @$_;
	my $compressed = $compress->($large);
	my $decompression_error = qr/22P04.*could not decompress file "[^"]*\.csv"/;

	is(read_file($node, $compress->($small)), $expected_rows, "$name: small file");
	is(read_file($node, $compress->('')),     '',    "$name: empty file");
	is(read_file($node, join '', map { $compress->($_) } '', split(//, $small), ''),
		$expected_rows, "$name: a member for each byte");
	is(read_file($node, $compressed, @digest_query), $expected_digest, "$name: large file");
	is(read_file($node, $compressed, @digest_query, settings => force_workers(3)),
		$expected_digest, "$name: workers");
	like(
		read_file($node, substr($compressed, 0, $_), @digest_query),
		qr/$decompression_error: unexpected end/,
		"$name: truncated at $_") for 5, 100_000, -4, -1;
	like(read_file($node, flip_bit($compressed, $name eq 'gzip' ? -6 : -2), @digest_query),
		qr/$decompression_error.*checksum/, "$name: wrong checksum");
	like(read_file($node, $compress->($small) . "3,d\n4,e\n"),
		$decompression_error, "$name: text after the end");
	like(read_file($node, $compress->("${large}x,y\n"), @digest_query),
		qr/line 60002, column "id"/, "$name: errors name the line");
	like(
		read_file($node, $compress->("id,name\n1,") . $compress->('x' x 1e7) x 1000,
			settings => q{SET rownum.max_record_size = '1MB';}),
		qr/longer than 1024 kB.*line 2/s,
		"$name: a record of ten gigabytes");

	is( read_file($node, $compressed,
			query => 'SELECT sum((SELECT id FROM t WHERE id >= n LIMIT 1)) '
			  . 'FROM unnest(ARRAY[29000, 5, 700]) n',
			chunk_sizes => [100]),
		29_705,
		"$name: rescans");

	my $plan = read_file($node, $compressed,
		query => 'EXPLAIN SELECT * FROM t', chunk_sizes => [100]);
	my ($estimate) = $plan =~ /rows=(\d+)/;
	cmp_ok(abs($estimate - 30_000), '<', 10_000, "$name: row estimate");
}

is(read_file($node, compress_gzip($small) . "\0" x 600), $expected_rows, 'gzip: zero padding');
is(read_file($node, "\x50\x2A\x4D\x18\x02\0\0\0ab" . compress_zstd($small)),
	$expected_rows, 'zstd: a skippable frame');
like(
	read_file($node, pack 'H*', '1f8b0800000000000003cbd429e132d449e432d2514a52e2023a3a746578740013cd5e0f0e000000'),
	qr/22P04.*compressed data is damaged/, 'gzip: damage that ISA-L finds past the last byte');
like(read_file($node, compress_zstd($small, '--long=30')),
	qr/window is larger than 128MB.*--long=27/s, 'zstd: a huge window');

# The file is read 128 kB at a time.  Put each byte of a member at that boundary.
my $directory = abs_path(PostgreSQL::Test::Utils::tempdir);
my $header = "\x1F\x8B\x08\x1E\0\0\0\0\0\3" . "\4\0ab\0\0" . "name\0comment\0";
my $member =
  $header . pack('v', crc32($header)) . substr(compress_gzip("1,a\n", Minimal => 1), 10);
my $first_member_size = length compress_gzip("id,name\n", Comment => '');
append_to_file("$directory/$_.csv",
	compress_gzip("id,name\n", Comment => 'x' x (131_072 - $first_member_size - $_)) . $member x 2)
  for 0 .. length $member;
is( $node->safe_psql('postgres',
		'BEGIN;' . define_table($directory, 'id int') . 'SELECT sum(id) FROM t'),
	2 * (1 + length $member),
	'gzip: members across reads');

$directory = abs_path(PostgreSQL::Test::Utils::tempdir);
append_to_file("$directory/$_.csv", ($large, compress_gzip($large), compress_zstd($large))[ $_ % 3 ])
  for 1 .. 6;
is( $node->safe_psql(
		'postgres',
		'BEGIN; SET rownum.chunk_size = 1000;'
		  . force_workers($_)
		  . define_table($directory, 'id int')
		  . 'SELECT count(*), sum(id) FROM t'),
	'180000|2700090000',
	"a mixed directory, $_ workers") for 0, 3;

my @encoded = (
	[ 'LATIN1',  "caf\xE9",          "caf\xC3\xA9" ],
	[ 'WIN1252', "\x80",             "\xE2\x82\xAC" ],
	[ 'SJIS',    "\x83\x7C\x95\x5C", "\xE3\x83\x9D\xE8\xA1\xA8" ],
	[ 'GB18030', "\x81\x30\x81\x30", "\xC2\x80" ],);
for (@encoded)
{
	my ($encoding, $bytes, $utf8) = @$_;
	my $text = "id|name\n" . qq{1|$bytes\n22|"$bytes"\n} x 5000;
	my @arguments = (
		options => "encoding '$encoding', escape '\\'",
		query   => q{SELECT encode(name::bytea, 'hex'), count(*) FROM t GROUP BY 1});
	my $expected = unpack('H*', $utf8) . '|10000';

	is(read_file($node, $text, @arguments), $expected, $encoding);
	is(read_file($node, compress_gzip($text), @arguments), $expected, "$encoding in gzip");
}
is( read_file($node, "\xEF\xBB\xBFid,name\n1,\xC3\xA9\n",
		options => "encoding 'LATIN1'", query => 'SELECT ascii(name) FROM t'),
	0xE9,
	'a byte-order mark overrides the option');

my @misencoded = (
	[ 'UTF8',    "\xE9\n",     'e9' ],
	[ 'WIN1252', "\x81\n",     '81' ],
	[ 'LATIN1',  "\0\n",       '00' ],
	[ 'SJIS',    "\x83\n3,c\n", '83' ],
	[ 'SJIS',    "\x83",       '83' ],);
for (@misencoded)
{
	my ($encoding, $bytes, $hex_byte) = @$_;
	like(
		read_file($node, "id,name\n1,a\n2,b$bytes", options => "encoding '$encoding'"),
		qr/22021.*"$encoding": 0x$hex_byte.*HINT.*line 3, column "name"/s,
		"0x$hex_byte in $encoding");
}
like(read_file($node, "id,name\n1,\xE9\n"),
	qr/HINT.*"encoding"/, 'the hint names the option');

my @other_formats = (
	[ "i\0d\0\n\0",           'UTF-16' ],
	[ "\0i\0d\0\n",           'UTF-16' ],
	[ compress_gzip("i\0d\0"), 'UTF-16' ],
	[ compress_gzip(pack 'a257 a255', 'a.csv', 'ustar'), 'a tar archive' ],
	[ compress_gzip(compress_zstd($small)), 'compressed twice' ],);
like(read_file($node, $_->[0], options => "encoding 'LATIN1'"),
	qr/22P04.*is $_->[1]/, $_->[1])
  for @other_formats;

append_to_file("$directory/part.csv.snappy", "\0\0\0\3\0\0\0\5\3\bid\n");
my (undef, undef, $error) = $node->psql('postgres',
	'BEGIN;' . define_table("$directory/part.csv.snappy", 'id int') . 'TABLE t');
like($error, qr/is compressed with snappy/, 'a format with no signature');

like(
	read_file(
		$node, compress_gzip("id,name\n" . "1,a\n" x 100_000),
		settings => q{SET min_parallel_table_scan_size = '256kB';},
		query    => q{EXPLAIN (ANALYZE)
			SELECT row_number() OVER (PARTITION BY id ORDER BY name) FROM t},
		chunk_sizes => [262_144]),
	qr/Workers Launched: 1/,
	'the engine is sized for the text, not for the compressed bytes');

# Returns a zip archive of these names and contents, with optional settings.
sub make_zip
{
	my ($members, @settings) = @_;
	my ($archive, $zip);
	while (my ($name, $content) = splice @$members, 0, 2)
	{
		if ($zip) { $zip->newStream(Name => $name) }
		else { $zip = IO::Compress::Zip->new(\$archive, Name => $name, @settings) }
		$zip->print($content);
	}
	$zip->close;
	return $archive;
}

my $zip_member = "id,name\n1,apple\n";
my $stored_zip = make_zip([ 'a.csv' => $zip_member ], Method => ZIP_CM_STORE);
is(read_file($node, $stored_zip), '(1,apple)', 'a stored zip member');
is( read_file(
		$node,
		make_zip([ 'README.md' => 'x', 'd/a.csv' => "id,name\n" . "1,\xE9\n" x 50_000, '__MACOSX/d/._a.csv' => 'x' ]),
		options     => "encoding 'LATIN1'",
		query       => 'SELECT count(*), min(ascii(name)) FROM t',
		chunk_sizes => [ 1000, 262_144 ]),
	'50000|233',
	'a deflated zip member among other files');
like(read_file($node, $stored_zip =~ s/apple/apply/r), qr/could not decompress.*CRC/, 'a damaged zip member');
like(read_file($node, substr($stored_zip, 0, -30)), qr/could not decompress/, 'a truncated zip archive');
like(read_file($node, make_zip([ 'a.csv' => $zip_member, 'b.csv' => $zip_member ])), qr/more than one data file/, 'two zip members');
like(read_file($node, make_zip([ 'xl/workbook.xml' => '<a/>' ])), qr/\.xlsx workbook/, 'a workbook');

done_testing();
