# upsert() leaves exactly what merged() predicts, or fails as merged() does.
# Over several files, both do what a reference in Perl does.
# ROWNUM_TEST_CASES and ROWNUM_TEST_SEED set how many cases, and which.
use strict;
use warnings;

use Cwd qw(abs_path);
use List::Util qw(first shuffle);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node write_file force_workers);
use Test::More;

my $count = $ENV{ROWNUM_TEST_CASES} // 150;
srand($ENV{ROWNUM_TEST_SEED} // 1);

sub choose_random { my @choices = @_; return $choices[ rand @choices ]; }

# The text formats of one key are equal, though their bytes may differ.
my %text_formats = (
	bigint => sub { my ($n) = @_; $n },
	numeric => sub { my ($n) = @_; choose_random($n, "$n.0", "$n.00") },
	text => sub { my ($n) = @_; "customer-with-a-long-prefix-$n" },
	'char(12)' => sub { my ($n) = @_; choose_random("c$n", "c$n  ") });

my @layouts = (
	';',
	'; CREATE INDEX ON target (id);',
	'; CREATE UNIQUE INDEX ON target (id, region);',
	' PARTITION BY HASH (id);
		CREATE TABLE even PARTITION OF target FOR VALUES WITH (MODULUS 2, REMAINDER 0);
		CREATE TABLE odd PARTITION OF target FOR VALUES WITH (MODULUS 2, REMAINDER 1);',

	# An update can move a row to another partition.
	' PARTITION BY LIST (version);
		CREATE TABLE early PARTITION OF target FOR VALUES IN (NULL, 1);
		CREATE TABLE late PARTITION OF target DEFAULT;');

# Few values, so that ties and rows that change nothing are common
sub generate_random_row
{
	my ($type, $key, $regions) = @_;
	return join ',', $text_formats{$type}->(int($key / $regions)),
	  $key % $regions, choose_random('', 1, 2, 3), choose_random('', '1.0', '1.00'),
	  choose_random('', '[]', '[ ]');
}

sub generate_random_case
{
	my $type = choose_random(sort keys %text_formats);
	my $regions = choose_random(1, 3);
	my $keys = choose_random(1, 3, 10, 10, 40, 40, 40, 2000);
	my $target_file = write_file(
		join '',
		map { generate_random_row($type, $_, $regions) . "\n" }
		  shuffle grep { rand() < 0.6 } 1 .. $keys);
	my $batch_file = write_file(
		join '',
		"id,region,version,amount,document,op\n",
		map {
			my $row = generate_random_row($type, 1 + int rand $keys, $regions);
			my $is_dated = $row =~ /^[^,]*,[^,]*,[^,]+,[^,]+,/;
			"$row," . choose_random('U', 'U', '', $is_dated ? 'D' : ()) . "\n"
		} 1 .. rand 3 * $keys);
	my $batch_columns = join ', ',
	  shuffle "id " . choose_random($type, 'text'), 'region int', 'op text',
	  'version ' . choose_random('int', 'bigint'), 'amount numeric',
	  choose_random('document json', 'missing text OPTIONS (optional \'true\')',
		'note text OPTIONS (optional \'true\')');
	my $batch = choose_random('TABLE', 'VIEW');
	my $layout = choose_random(@layouts);
	my $settings = choose_random('', "SET work_mem = '64kB';", force_workers(2));
	my $key = $regions > 1 ? 'id, region' : 'id';
	my $arguments = join ', ', choose_random("'file'", "'batch'"), "'$key'",
	  choose_random("'version'", "'version, amount'", 'NULL'),
	  choose_random("'replace'", "'replace'", "'skip'", "'skip'", "'error'"),
	  choose_random('NULL', q{$$op = 'D'$$});

	return <<~"END";
		BEGIN; $settings
		CREATE TABLE target (id $type, region int, version int, amount numeric,
			document json, note text)$layout
		COPY target (id, region, version, amount, document) FROM '$target_file' (FORMAT csv);
		UPDATE target SET note = 'kept';
		CREATE FOREIGN TABLE file ($batch_columns) SERVER rownum OPTIONS (filename '$batch_file');
		CREATE $batch batch AS TABLE file;
		SELECT compare('$key', \$arguments\$$arguments\$arguments\$);
		ROLLBACK;
		END
}

my $node = start_node('random_upserts');
$node->safe_psql('postgres', <<'SQL');
CREATE FUNCTION compare(key text, arguments text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	rows_of text := 'SELECT array(SELECT t::text FROM %s AS t ORDER BY 1)';
	predicted text[];
	actual text[];
	expected_sqlstate text;
	counts record;
	observed record;
BEGIN
	CREATE TABLE original AS SELECT *, target::text AS row_text FROM target;
	BEGIN
		EXECUTE format(rows_of, format('rownum.merged(NULL::target, %s)', arguments)) INTO predicted;
	EXCEPTION WHEN OTHERS THEN
		expected_sqlstate := SQLSTATE;
	END;
	BEGIN
		EXECUTE format('SELECT * FROM rownum.upsert(''target'', %s)', arguments) INTO counts;
	EXCEPTION WHEN OTHERS THEN
		RETURN CASE WHEN SQLSTATE = expected_sqlstate AND arguments ~ '''error''' THEN 'rejected' ELSE SQLERRM END;
	END;
	EXECUTE format(rows_of, 'target') INTO actual;
	IF actual IS DISTINCT FROM predicted THEN
		RETURN format('predicted %s, found %s', coalesce(expected_sqlstate, predicted::text), actual);
	END IF;

	EXECUTE format('SELECT (SELECT count(*) FROM batch) AS read,
			count(*) FILTER (WHERE original.row_text IS NULL) AS inserted,
			count(*) FILTER (WHERE original.row_text <> changed.row_text) AS updated,
			count(*) FILTER (WHERE changed.row_text IS NULL) AS deleted
		FROM original FULL JOIN (SELECT *, target::text AS row_text FROM target) AS changed USING (%s)',
		key) INTO observed;
	IF (counts.read, counts.inserted, counts.updated, counts.deleted) <>
		(observed.read, observed.inserted, observed.updated, observed.deleted) OR
		counts.read <> counts.superseded + counts.inserted + counts.updated +
			counts.unchanged + counts.deleted + counts.stale THEN
		RETURN format('counted %s, observed %s', counts, observed);
	END IF;
	RETURN 'applied';
END
$$;
SQL

my @cases = map { generate_random_case() } 1 .. $count;
my @outcomes = split /\n/, $node->safe_psql('postgres', join '', @cases);
my @mismatches = grep { $outcomes[$_] !~ /^(applied|rejected)$/ } 0 .. $#cases;

is(scalar @mismatches, 0, "upsert agrees with merged in $count cases")
  or diag $cases[ $mismatches[0] ], substr $outcomes[ $mismatches[0] ], 0, 2000;
cmp_ok(scalar(grep { $_ eq 'applied' } @outcomes),
	'>', $count / 2, 'most batches are applied');

# Rows are hashes.  One from a file that lacks a column has no entry for it.
my @optional_columns = qw(a b);

# Returns the first column in which two rows differ, or undef.
sub find_differing_column
{
	my ($latest_by, $row, $other) = @_;
	return first { ($row->{$_} // 0) != ($other->{$_} // 0) } @{$latest_by};
}

sub compare_rows
{
	my ($latest_by, $row, $other) = @_;
	my $column = find_differing_column($latest_by, $row, $other);
	return defined $column ? ($row->{$column} // 0) <=> ($other->{$column} // 0) : 0;
}

sub is_undated_deletion
{
	my ($latest_by, $row, $newer_row) = @_;
	my $column = find_differing_column($latest_by, $row, $newer_row);
	return $row->{is_deletion} && defined $column && !defined $row->{$column};
}

# Returns the key's row, nothing if it is deleted, or an SQLSTATE.
sub merge_key
{
	my ($case, $stored, @batch_rows) = @_;
	my $latest_by = $case->{latest_by};
	my @history =
	  sort { compare_rows($latest_by, $b, $a) || $b->{position} <=> $a->{position} }
	  @batch_rows, $stored // ();
	my $latest = first { $_->{position} > 0 } @history;

	return $stored // () if !$latest;
	return '22004' if grep { is_undated_deletion($latest_by, $_, $latest) } @batch_rows;
	if ($history[0] != $latest && $case->{older} eq 'skip')
	{
		return is_undated_deletion($latest_by, $latest, $stored) ? '22004' : $stored;
	}
	return if $latest->{is_deletion};

	my %row = %{$latest};
	for my $column (grep { !exists $row{$_} } @optional_columns)
	{
		my $provider = first { $_->{is_deletion} || exists $_->{$column} } @history;
		$row{$column} = $provider->{$column} if $provider && !$provider->{is_deletion};
	}
	return \%row;
}

sub format_row
{
	my ($row, @columns) = @_;
	return join ',', map { $row->{$_} // '' } @columns;
}

sub compute_expected_result
{
	my ($case) = @_;
	my %batch_rows;
	push @{ $batch_rows{ $_->{id} } }, $_ for @{ $case->{batch} };
	my @rows = map { merge_key($case, $case->{target}{$_}, @{ $batch_rows{$_} // [] }) }
	  1 .. $case->{key_count};
	return (first { !ref } @rows)
	  // join ' ', map { '(' . format_row($_, qw(id day seq), @optional_columns) . ')' } @rows;
}

sub generate_row
{
	my ($id, $position, @columns) = @_;
	return {
		id => $id,
		position => $position,
		day => choose_random(undef, 1 .. 4),
		seq => choose_random(undef, 1, 2),
		map { $_ => choose_random(undef, "$_$position", "$_$position") } @columns
	};
}

# Natural order, in which 10.csv follows 9.csv, is the order of the positions.
sub write_batch_files
{
	my ($case, $directory) = @_;
	my $undated_share = choose_random(0, 0, 1 / $case->{key_count});
	my $absent_share = choose_random(0, 0.5, 0.5);

	mkdir $directory or die "could not create $directory: $!";
	for my $file (9 .. choose_random(9, 10, 12))
	{
		my @columns = grep { rand() >= $absent_share } @optional_columns;
		my $text = join(',', qw(id day seq op), @columns) . "\n";
		for (1 .. rand 2 * $case->{key_count})
		{
			my $row =
			  generate_row(1 + int rand $case->{key_count}, 1 + @{ $case->{batch} }, @columns);
			my $may_delete = ($row->{day} && $row->{seq}) || rand() < $undated_share;
			$row->{op} = choose_random('U', 'U', $may_delete ? 'D' : ());
			$row->{is_deletion} = $case->{has_deletions} && $row->{op} eq 'D';
			$row->{file} = $file;
			push @{ $case->{batch} }, $row;
			$text .= format_row($row, qw(id day seq op), @columns) . "\n";
		}
		append_to_file("$directory/$file.csv", $text);
	}
	return;
}

sub generate_file_case
{
	my ($directory) = @_;
	my $case = {
		key_count => choose_random(1, 4, 4, 30, 400),
		latest_by => choose_random([], ['day'], [qw(day seq)], [qw(day file seq)]),
		older => choose_random('replace', 'skip'),
		has_deletions => choose_random(0, 1, 1),
		batch => [],
		target => {}
	};
	$case->{target}{$_} = { %{ generate_row($_, 0, @optional_columns) }, file => choose_random(9 .. 12) }
	  for grep { rand() < 0.6 } 1 .. $case->{key_count};
	write_batch_files($case, $directory);

	my $target_file = write_file(
		join '',
		map { format_row($_, qw(id day seq), @optional_columns) . ",$directory/$_->{file}.csv\n" }
		  @{ $case->{target} }{ sort keys %{ $case->{target} } });
	my $latest_by = join ', ', @{ $case->{latest_by} };
	my $arguments = join ', ', q{'batch', 'id'}, $latest_by ? "'$latest_by'" : 'NULL',
	  "'$case->{older}'", $case->{has_deletions} ? q{$$op = 'D'$$} : 'NULL';
	my $settings = choose_random('', "SET work_mem = '64kB';", force_workers(2));

	$case->{sql} = <<~"END";
		BEGIN; $settings
		CREATE TABLE target (id int, day int, seq int, "A" text, _b varchar(9), file text);
		COPY target FROM '$target_file' (FORMAT csv);
		CREATE FOREIGN TABLE batch (id int, day int, seq text, op text, a text OPTIONS (optional 'true'),
			b text OPTIONS (optional 'true'), file text OPTIONS (metadata 'file'))
			SERVER rownum OPTIONS (filename '$directory', file_order 'natural');
		SELECT run_merge(\$arguments\$$arguments\$arguments\$, is_upsert) FROM unnest('{f,t}'::bool[]) is_upsert;
		ROLLBACK;
		END
	return $case;
}

$node->safe_psql('postgres', <<'SQL');
CREATE FUNCTION run_merge(arguments text, is_upsert boolean) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	IF is_upsert THEN
		EXECUTE format('SELECT rownum.upsert(''target'', %s)', arguments);
	END IF;
	EXECUTE 'SELECT string_agg((id, day, seq, "A", _b)::text, '' '' ORDER BY id) FROM ' ||
		CASE WHEN is_upsert THEN 'target' ELSE format('rownum.merged(NULL::target, %s)', arguments) END
		INTO result;
	RETURN 'result: ' || coalesce(result, '');
EXCEPTION WHEN null_value_not_allowed THEN
	RETURN 'result: ' || SQLSTATE;
END
$$;
SQL

my $root = abs_path(PostgreSQL::Test::Utils::tempdir);
my @file_cases = map { generate_file_case("$root/$_") } 1 .. $count / 2;
my @results = split /\n/, $node->safe_psql('postgres', join '', map { $_->{sql} } @file_cases);
my @expected = map { ($_, $_) } map { 'result: ' . compute_expected_result($_) } @file_cases;
my $mismatch = first { $results[$_] ne $expected[$_] } 0 .. $#expected;
my $error_count = grep { $_ eq 'result: 22004' } @expected;

is($mismatch, undef, 'merged and upsert agree with the reference')
  or diag $file_cases[ $mismatch / 2 ]{sql}, "expected $expected[$mismatch]\nactual $results[$mismatch]";
ok($error_count > 0 && $error_count < @expected / 2,
	'some batches have an undated deletion, and most do not');

done_testing();
