# A foreign table's virtual generated columns are computed, by scans and by functions.
use strict;
use warnings;

use Cwd qw(abs_path);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node write_file define_table read_file force_workers);
use Session;
use Test::More;

my $node = start_node('virtual');
my $has_virtual = $node->safe_psql('postgres', 'SHOW server_version_num') >= 180_000;

is( read_file($node, "id,twice\n1,7\n", columns => 'id int, twice int GENERATED ALWAYS AS (id * 2) STORED'),
	'(1,7)', 'a stored column is read from the file');
if (!$has_virtual)
{
	done_testing();
	exit;
}

my $TWICE = 'twice int GENERATED ALWAYS AS (id * 2) VIRTUAL, id int';
is(read_file($node, "id\n1\n", columns => $TWICE), '(2,1)', 'the file need not have it');
is(read_file($node, "1\n", columns => $TWICE, options => "header 'false'"), '(2,1)', 'it takes no position');
is(read_file($node, "id,twice\n1,x\n", columns => $TWICE, options => "on_error 'ignore'"),
	'(2,1)', 'a field of its name is not read');
like(
	read_file($node, "id\n1\n2000000000\n", columns => $TWICE, query => q{SELECT * FROM rownum.latest(NULL::t, 'id', 'twice')}),
	qr/integer out of range.*line 3/s, 'an error in it names the row');

my $directory = abs_path(PostgreSQL::Test::Utils::tempdir);
mkdir "$directory/twice=x";
append_to_file("$directory/twice=x/a.csv", "id\n1\n");
is( $node->safe_psql(
		'postgres', 'BEGIN; ' . define_table($directory, $TWICE, "on_error 'ignore'") . q{SELECT * FROM rownum.latest(NULL::t, 'id', 'twice')}),
	'2|1', 'nor is a directory of its name');

my $session = Session->new($node);
is( $session->run(
		'BEGIN; '
		  . define_table(write_file(join "\n", 'id', 1 .. 600, q{}),
			q{id int, k int GENERATED ALWAYS AS (id % 2) VIRTUAL, wide text GENERATED ALWAYS AS (repeat('x', 500000 + id)) VIRTUAL})
		  . q{SELECT length(wide) FROM rownum.latest(NULL::t, 'k', 'id')}),
	"500600\n500599", 'wide results');
cmp_ok($session->read_status_kilobytes('VmHWM'), '<', 100 * 1024, 'are not all buffered at once') unless $ENV{CHECKER};
$session->end;

my $path = write_file(
	join q{}, "id,v,note,score\n",
	map { sprintf "%d,%d,%s,0\n", $_ % 700, $_ * 7919 % 10_007, $_ % 5 ? "note $_" : q{} } 1 .. 5000);
$node->safe_psql(
	'postgres',
	define_table(
		$path, q{id int, v int, note text, _line bigint,
		score numeric GENERATED ALWAYS AS (v * 1.5) VIRTUAL,
		label text GENERATED ALWAYS AS (upper(note) || _line) VIRTUAL,
		origin oid GENERATED ALWAYS AS (tableoid) VIRTUAL})
	  . 'ANALYZE t');

sub compute_digest
{
	my ($settings, $query) = @_;
	return $node->safe_psql('postgres',
		"$settings SELECT count(*), md5(string_agg(r::text, ' ' ORDER BY r::text)) FROM ($query) r");
}

my $NATIVE = 'SET rownum.enable_pushdown = off;';
my $LATEST = 'SELECT DISTINCT ON (id) %s FROM t ORDER BY id, score DESC';
for my $columns ('*', 'label', 'note, origin')
{
	my $expected = compute_digest($NATIVE, sprintf $LATEST, $columns);
	for my $workers (0, 2)
	{
		my $settings = force_workers($workers) . 'SET rownum.chunk_size = 4096;';
		is(compute_digest($settings, sprintf $LATEST, $columns), $expected, "plain SQL, $columns, $workers workers");
		is(compute_digest($settings, "SELECT $columns FROM rownum.latest(NULL::t, 'id', 'score')"),
			$expected, "latest, $columns, $workers workers");
	}
}

my $kept = compute_digest($NATIVE, sprintf "SELECT * FROM ($LATEST) s WHERE label IS NOT NULL", 'id, score, label');
for my $function (qw(upsert ingest))
{
	$node->safe_psql(
		'postgres', "CREATE TABLE $function (id int, score numeric, label text);
		SELECT FROM rownum.$function('$function', 't', 'id', 'score', deleted_when => 'label IS NULL')");
	is(compute_digest(q{}, "TABLE $function"), $kept, $function);
}

done_testing();
