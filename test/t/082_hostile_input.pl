# Input that is crafted to exhaust memory or time is rejected, or read within bounds.
use strict;
use warnings;

use Cwd                qw(abs_path);
use IO::Compress::Gzip qw(gzip);
use IPC::Run           ();
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node write_file define_table force_workers);
use Session;
use Test::More;

my $MEGABYTE = 2**20;

# For a record that reaches the default limit of 64MB, and for anything else
my $RECORD_LIMIT_MB = 256;
my $STREAM_LIMIT_MB = 64;

my $node = start_node('hostile_input');

my %compressors = (
	gzip => sub { my ($text) = @_; gzip(\$text, \my $bytes); return $bytes; },
	zstd => sub { my ($text) = @_; IPC::Run::run(['zstd'], \$text, \my $bytes); return $bytes; });

# Returns the path of a small compressed file of $head and then $megabytes of $text, repeated.
sub write_bomb
{
	my ($format, $head, $text, $megabytes) = @_;
	my $compress = $compressors{$format};
	return write_file($compress->($head) . $compress->($text x ($MEGABYTE / length $text)) x $megabytes);
}

# Runs $sql on a new connection, so that the peak memory is that of $sql alone.
sub check_statement
{
	my ($name, $sql, $expected, $limit_mb) = @_;
	my $session = Session->new($node, force_workers(2));
	my $before = $session->read_status_kilobytes('VmHWM');

	like($session->run("\\set VERBOSITY verbose\nBEGIN; $sql; ROLLBACK"), $expected, $name);
	is($session->list_leaked_resources, '', 'the connection works, and leaks no resource');
  SKIP:
	{
		skip 'a checker uses additional memory', 1 if $ENV{CHECKER};
		cmp_ok(($session->read_status_kilobytes('VmHWM') - $before) / 1024, '<', $limit_mb, "it takes under $limit_mb MB");
	}
	return $session->end;
}

my $header = "id,name\n";
my $sparse = write_file("${header}1,");
truncate $sparse, 2**30 or die "could not extend $sparse: $!";
my $TOO_LONG = qr/54000: record .* 65536 kB\nHINT: .*rownum\.max_record_size/;
my $TOO_MANY_FIELDS = qr/54011: .* 32768 fields/;

# Each is a file, its expected error, and the line that the error must name.
my %oversized_inputs = (
	'an unterminated quote' => [ write_file(qq{${header}1,"a\n} . "2,b\n" x (17 * $MEGABYTE)), $TOO_LONG, 2 ],
	'a gigabyte of zero bytes' => [ $sparse, $TOO_LONG, 2 ],
	'an unterminated quote in gzip' => [ write_bomb('gzip', qq{${header}1,"}, "2,b\n", 1024), $TOO_LONG, 2 ],
	'a gigabyte line in gzip' => [ write_bomb('gzip', "${header}1,", 'a', 1024), $TOO_LONG, 2 ],
	'a gigabyte line in zstd' => [ write_bomb('zstd', "${header}1,", 'a', 1024), $TOO_LONG, 2 ],
	'a gigabyte of quotes' => [ write_bomb('zstd', "${header}1,", '"', 1024), $TOO_LONG, 2 ],
	'a gigabyte of delimiters' => [ write_bomb('zstd', $header, ',', 1024), $TOO_MANY_FIELDS, 2 ],
	'a gigabyte header' => [ write_bomb('zstd', '', 'a', 1024), $TOO_LONG, 1 ]);
for my $name (sort keys %oversized_inputs)
{
	my ($path, $error, $line) = @{ $oversized_inputs{$name} };
	my $expected = qr/\AERROR:  $error.*\nCONTEXT:  file "\Q$path\E", line $line$/m;

	check_statement("a scan rejects $name",
		define_table($path, 'id int, name text') . 'SELECT count(*) FROM t', $expected, $RECORD_LIMIT_MB);
	check_statement("attach rejects $name",
		"SELECT rownum.attach('t', '$path')", $expected, $RECORD_LIMIT_MB);
}

# These hold 100GB of well-formed text, so only the server's own limits end them.
my $set_timeout = "SET statement_timeout = '300ms';";
for my $case ([ rows => $header, "1,a\n" ], [ 'blank lines' => $header, "\n" ], [ 'blank lines and no header' => '', "\n" ])
{
	my ($name, @text) = @$case;
	my $path = write_bomb('zstd', @text, 100_000);
	my $table = define_table($path, 'id int, name text');

	check_statement("a bomb of $name can be stopped", "$table $set_timeout SELECT DISTINCT ON (id) * FROM t ORDER BY id, name",
		qr/\AERROR:  57014: .*statement timeout/, $STREAM_LIMIT_MB);
	check_statement("so can attaching it", "$set_timeout SELECT rownum.attach('t', '$path')",
		qr/\AERROR:  57014: .*statement timeout/, $STREAM_LIMIT_MB);
}
check_statement(
	'a bomb reaches temp_file_limit',
	define_table(write_bomb('zstd', $header, "1,a\n", 100_000), 'id int, name text')
	  . "SET temp_file_limit = '10MB'; SELECT max(row_number) FROM rownum.numbered(NULL::t, 'id', 'name')",
	qr/\AERROR: .*temp_file_limit/, $STREAM_LIMIT_MB);

# The frame's header asks for a window of 2GB.
check_statement('a huge zstd window is rejected',
	define_table(write_file("\x28\xB5\x2F\xFD\x00\xA8\x01\x00\x00"), 'id int') . 'TABLE t',
	qr/\AERROR: .*window is larger than 128MB/, $STREAM_LIMIT_MB);

# PostgreSQL hashes a 64-bit number by the XOR of its halves.  Work that grew
# with the square of these keys would exceed the session's timeout.
$node->safe_psql(
	'postgres', q{
	CREATE TABLE colliding AS
	SELECT i, ARRAY[i % 150000 * 4294967297] AS key FROM generate_series(1, 300000) i});
is($node->safe_psql('postgres', 'SELECT count(DISTINCT hash_array(key)) FROM colliding'),
	1, 'the keys have one hash');
my %jobs = (
	numbering => [ q{sum(row_number) FROM rownum.numbered(NULL::colliding, 'key', 'i', NULL, 'any')}, 450_000 ],
	top => [ q{max((item).i) FROM rownum.numbered(NULL::colliding, 'key', 'i', 1)}, 150_000 ],
	latest => [ q{min(i) || ' ' || count(*) FROM rownum.latest(NULL::colliding, 'key', 'i')}, '150001 150000' ]);
check_statement("$_ of keys that collide", "SELECT $jobs{$_}[0]", qr/\A$jobs{$_}[1]\z/, $STREAM_LIMIT_MB) for sort keys %jobs;

done_testing();
