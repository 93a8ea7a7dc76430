# ingest() ends the same in whatever order files arrive, and however often.
# ROWNUM_TEST_CASES and ROWNUM_TEST_SEED set how many cases, and which.
use strict;
use warnings;

use Cwd        qw(abs_path);
use List::Util qw(shuffle);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node);
use Test::More;

my $count = $ENV{ROWNUM_TEST_CASES} // 8;
my $orders = 3;
srand($ENV{ROWNUM_TEST_SEED} // 1);

my $node = start_node('delivery_order');
my $root = abs_path(PostgreSQL::Test::Utils::tempdir);
my $tables = 0;

# Each of these prints a key or a version in its own way.
my @settings = (
	"SET DateStyle = 'ISO'; SET TimeZone = 'UTC';",
	"SET DateStyle = 'SQL, DMY'; SET TimeZone = 'Asia/Kolkata';",
	"SET DateStyle = 'Postgres, MDY'; SET TimeZone = 'America/Los_Angeles';");

# Returns the table that must result, and the files.  No versions tie.
sub generate_random_history
{
	my @files = ("id,day,seen,value,op\n") x 6;
	my %latest;
	for my $version (0 .. 59)
	{
		my $key = sprintf '%d,2024-0%d-0%d', rand 3, 1 + rand 2, 1 + rand 2;
		my $op = rand() < 0.35 ? 'D' : 'U';
		my $seen = sprintf '2024-03-04 %02d:%02d:00+00', $version / 6, $version % 6;
		my $row = "$key,$seen,$version";
		$latest{$key} = $op eq 'D' ? undef : $row;

		# A row can be sent again in another file.
		$files[ rand @files ] .= "$row,$op\n" for 0 .. (rand() < 0.2);
	}
	return join("\n", sort grep { defined } values %latest), @files;
}

# Delivers the files a few at a time; returns the table and the files applied.
sub deliver_files
{
	my @pending_files = @_;
	my $name = 't' . ++$tables;
	my $constraint = $tables % 2 ? ', PRIMARY KEY (id, day)' : '';
	my $columns = 'id int, day date, seen timestamptz, value int';
	my $applied = 0;

	mkdir "$root/$name" or die "could not create $root/$name: $!";
	$node->safe_psql(
		'postgres', "CREATE TABLE $name ($columns$constraint);
		CREATE FOREIGN TABLE ${name}_inbox ($columns, op text)
			SERVER rownum OPTIONS (filename '$root/$name')");
	while (@pending_files)
	{
		append_to_file(sprintf('%s/%s/%09d.csv', $root, $name, rand 1e9), $_)
		  for splice @pending_files, 0, 1 + rand 3;
		$applied += $node->safe_psql(
			'postgres', "$settings[rand @settings]
			SELECT count(*) FROM rownum.ingest('$name', '${name}_inbox',
				'id, day', 'seen', deleted_when => \$\$op = 'D'\$\$)");
	}
	return $node->safe_psql('postgres',
		"$settings[0] COPY (TABLE $name ORDER BY id, day) TO STDOUT (FORMAT csv)"),
	  $applied;
}

for my $case (1 .. $count)
{
	my ($expected, @files) = generate_random_history();
	my %contents = map { $_ => 1 } @files;
	for my $order (1 .. $orders)
	{
		my @repeats = grep { rand() < 0.4 } @files;
		is_deeply(
			[ deliver_files(shuffle @files, @repeats) ],
			[ $expected, scalar keys %contents ],
			"history $case in order $order: the newest rows, each file once");
	}
}

done_testing();
