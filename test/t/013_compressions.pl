# bzip2, xz and lz4 files return the same rows as plain files, or an error.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use Cwd      qw(abs_path);
use IPC::Run qw(run);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node define_table read_file force_workers);
use Test::More;

my $node = start_node('compressions');

sub compress_bytes
{
	my ($program, $bytes, @options) = @_;
	run([ $program, '-c', '-1', @options ], \$bytes, \my $compressed) or die $program;
	return $compressed;
}

srand 1;
my $small = "id,name\n1,a\n";
my $large = join '', "id,name\n", map { "$_," . rand() . "\n" } 1 .. 20_000;
my @digest_query = (
	query       => q{SELECT count(*), md5(string_agg(t::text, '' ORDER BY id)) FROM t},
	chunk_sizes => [ 100, 262_144 ]);
my $expected = read_file($node, $large, @digest_query);
like($expected, qr/^20000\|/, 'the plain file');

my $decompression_error = qr/22P04.*could not decompress file "[^"]*\.csv"/;
my $directory           = abs_path(PostgreSQL::Test::Utils::tempdir);
my %suffixes            = (bzip2 => 'bz2', xz => 'xz', lz4 => 'lz4');

for my $program (sort keys %suffixes)
{
	my $compressed = compress_bytes($program, $large);
	my $stream     = compress_bytes($program, $small);
	append_to_file("$directory/data.csv.$suffixes{$program}", $compressed);

	is(read_file($node, $compressed, @digest_query), $expected, "$program: large file");
	is(read_file($node, compress_bytes($program, '')), '', "$program: empty file");
	is( read_file(
			$node, join '', map { compress_bytes($program, $_) } '', 'i', "d,name\n1,", '', '', "a\n2", ",b\n", ''),
		'(1,a) (2,b)',
		"$program: concatenated streams");
	like(read_file($node, substr($compressed, 0, $_), @digest_query),
		$decompression_error, "$program: truncated at $_")
	  for 10, 100_000, -8, -4, -1;
	like(read_file($node, $stream . substr $stream, 0, $_),
		$decompression_error, "$program: second stream truncated at $_")
	  for 1, 4, 12;
	like(read_file($node, $stream . $_), $decompression_error, "$program: text after the end")
	  for "3,d\n", "3,d\n" x 10;

	my $damaged = $stream;
	vec($damaged, length($damaged) - ($program eq 'xz' ? 22 : 3), 8) ^= 1;
	like(read_file($node, $damaged), $decompression_error, "$program: wrong checksum");
	like(read_file($node, compress_bytes($program, $stream)),
		qr/is compressed twice/, "$program: two layers");
	like(
		read_file(
			$node, compress_bytes($program, "id,name\n1,") . compress_bytes($program, 'x' x 1e6) x 1000,
			settings    => q{SET rownum.max_record_size = '1MB';},
			chunk_sizes => [262_144]),
		qr/longer than 1024 kB.*line 2/s,
		"$program: a record of a gigabyte");
}

is( $node->safe_psql(
		'postgres',
		'BEGIN;' . force_workers($_) . define_table($directory, 'id int') . 'SELECT count(*), sum(id) FROM t'),
	'60000|600030000',
	"a directory of all three, $_ workers") for 0, 3;

is(read_file($node, compress_bytes('xz', $small) . "\0" x 8 . compress_bytes('xz', "2,b\n")),
	'(1,a) (2,b)', 'xz: stream padding');
like(
	read_file(
		$node, compress_bytes('xz', $small) . compress_bytes('xz', "2,b\n", '--lzma2=dict=192MiB,mf=hc3')),
	qr/dictionary is larger than 128MB.*xz -9/s,
	'xz: a huge dictionary in a later stream');

append_to_file("$directory/hadoop.csv.lz4", "\0\0\0\3\0\0\0\4\x30id\n");
my (undef, undef, $error) = $node->psql('postgres',
	'BEGIN;' . define_table("$directory/hadoop.csv.lz4", 'id int') . 'TABLE t');
like($error, qr/is compressed with lz4.*frame format/s, "Hadoop's lz4 format");

done_testing();
