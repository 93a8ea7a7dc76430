# UTF-16 with a byte-order mark returns the same rows as UTF-8.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use Encode             qw(encode);
use IO::Compress::Gzip qw(gzip);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node write_file define_table read_file force_workers);
use Test::More;

my $node = start_node('utf16');

# U+0A2C and U+220A contain the bytes of a newline, a comma and a quote.
srand 1;
my @characters = ('a', ',', '""', "\r\n", "\x{F8}", "\x{0A2C}", "\x{220A}", "\x{1D11E}");
my $text = join '', "\x{FEFF}id,name\r\n", map {
	qq{$_,"} . join('', map { $characters[ rand @characters ] } 0 .. rand 20) . qq{"\r\n}
} 1 .. 5000;
my @digest_query = (
	query       => q{SELECT count(*), md5(string_agg(t::text, '' ORDER BY id)) FROM t},
	chunk_sizes => [ 7, 1000, 262_144 ]);
my $expected = read_file($node, encode('UTF-8', $text), @digest_query);
like($expected, qr/^5000\|/, 'UTF-8');

for my $encoding ('UTF-16LE', 'UTF-16BE')
{
	my $bytes = encode($encoding, $text);
	gzip(\$bytes, \my $compressed) or die 'gzip';

	is(read_file($node, $bytes,      @digest_query), $expected, $encoding);
	is(read_file($node, $compressed, @digest_query), $expected, "$encoding: gzip");
	is(read_file($node, $bytes, @digest_query, settings => force_workers(3)),
		$expected, "$encoding: workers");
	is(read_file($node, $bytes, @digest_query, options => "encoding 'LATIN1'"),
		$expected, "$encoding: the byte-order mark overrides the option");
	is(read_file($node, encode($encoding, "\x{FEFF}")), '', "$encoding: empty file");

	my $plan = read_file($node, $bytes, query => 'EXPLAIN SELECT * FROM t', chunk_sizes => [100]);
	my ($estimate) = $plan =~ /rows=(\d+)/;
	cmp_ok(abs($estimate - 5000), '<', 1000, "$encoding: row estimate");

	my $template = $encoding eq 'UTF-16LE' ? 'v' : 'n';
	my $prefix   = encode($encoding, "\x{FEFF}id,name\n1,a\n2,b");
	my $suffix   = encode($encoding, "\n3,c\n");
	my %invalid_endings = (
		'unpaired high surrogate' => pack($template, 0xD834) . $suffix,
		'unpaired low surrogate'  => pack($template, 0xDD1E) . $suffix,
		'truncated pair'          => pack($template, 0xD834),
		'truncated code unit'     => 'c');
	like(
		read_file($node, $prefix . $invalid_endings{$_}),
		qr/22021.*for encoding "$encoding".*unpaired surrogate.*line 3, column "name"/s,
		"$encoding: $_") for sort keys %invalid_endings;
	like(
		read_file(
			$node, $prefix . $invalid_endings{'unpaired high surrogate'},
			options => "on_error 'ignore'"),
		qr/^\(1,a\) \(3,c\)/,
		"$encoding: only the invalid row is skipped");
}

my $path = write_file(encode('UTF-16LE', "\x{FEFF}id,version\r\n1,1\r\n2,1\r\n"));
my $ingest = q{SELECT sum(inserted) FROM rownum.ingest('target', 't', 'id', 'version')};
$node->safe_psql('postgres',
	define_table($path, 'id int, version int') . 'CREATE TABLE target (id int, version int)');
is($node->safe_psql('postgres', $ingest), 2, 'ingest applies the file');
$node->safe_psql('postgres', 'DELETE FROM target');
append_to_file($path, encode('UTF-16LE', "3,1\r\n"));
$node->safe_psql('postgres', $ingest);
is($node->safe_psql('postgres', 'TABLE target'), '3|1', 'ingest resumes after an append');

done_testing();
