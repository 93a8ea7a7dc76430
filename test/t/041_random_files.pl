# Random tables, written in random dialects, read back exactly.  COPY writes
# half of them, and RandomFile the others, in layouts that COPY does not have.
# ROWNUM_TEST_TABLES and ROWNUM_TEST_SEED set how many, and which.
use strict;
use warnings;

use Cwd        qw(abs_path);
use Encode     qw(decode encode);
use JSON::PP   ();
use List::Util qw(first max min shuffle);
use PostgreSQL::Test::Utils;
use RandomFile qw(choose_one draw_boolean draw_chunk_size quote_literal format_options format_file store_files);
use ReaderTest qw(start_node define_table force_workers);
use Test::More;

my $count = $ENV{ROWNUM_TEST_TABLES} // 200;
my $seed = $ENV{ROWNUM_TEST_SEED} // 1;
my $batch_size = 50;

my $node = start_node('random_files');
my $root = abs_path(PostgreSQL::Test::Utils::tempdir);
$node->safe_psql(
	'postgres', q{
	CREATE DOMAIN positive AS int CHECK (VALUE > 0);
	CREATE FUNCTION pick(VARIADIC choices text[]) RETURNS text
	RETURN choices[1 + floor(random() * cardinality(choices))];
	CREATE FUNCTION signed(digits float8) RETURNS numeric
	RETURN (random() - random())::numeric * round(10 ^ (random() * digits))::numeric;
	CREATE FUNCTION moment() RETURNS timestamp
	RETURN date_trunc(pick('day', 'second', 'millisecond', 'microsecond'),
		timestamp '2000-01-01' + signed(6.2) * interval '1 day');
	CREATE FUNCTION jumble(pieces text[]) RETURNS text
	RETURN (SELECT coalesce(string_agg(pick(VARIADIC pieces), ''), '')
		FROM generate_series(1, (random() * CASE WHEN random() < 0.01 THEN 300 ELSE 4 END)::int));});

# Each type, with a random value of it and some extreme ones
my %TYPES = (
	text => ['jumble(:pieces)'],
	'varchar(9)' => ['jumble(:pieces)'],
	'char(5)' => ['jumble(:pieces)'],
	'text[]' => [ 'ARRAY[jumble(:pieces), NULL]', '{}' ],
	jsonb => [ q{jsonb_build_object('k', jumble(:pieces))}, 'null', '""' ],
	bytea => [ q{convert_to(jumble(:pieces), 'UTF8')}, '\x00ff' ],
	boolean => ['random() < 0.5'],
	smallint => [ 'signed(4.5)', -32_768, 32_767 ],
	int => [ 'signed(9.3)', -2_147_483_648, 2_147_483_647 ],
	bigint => [ 'signed(18.9)', '-9223372036854775808', '9223372036854775807' ],
	positive => ['1 + abs(signed(5))'],
	numeric => [ 'round(signed(30), (random() * 20)::int)', qw(NaN -Infinity 0.000) ],
	'numeric(9, 2)' => [ 'signed(6)', '-9999999.99' ],
	real => [ 'signed(9)', qw(NaN Infinity -0 1e-45) ],
	float8 => [ 'signed(25)::float8 / 7', qw(-Infinity -0 5e-324 1.7976931348623157e308) ],
	date => [ 'moment()', qw(infinity 2024-02-29 5874897-12-31), '4713-01-01 BC' ],
	timestamp => [ 'moment()', '-infinity', '294276-12-31 23:59:59.999999' ],
	'timestamp(1)' => ['moment()'],
	timestamptz => [ 'moment()', 'infinity' ],
	time => [ 'moment()', '24:00' ],
	interval => [ q{moment() - '2000-01-01'}, '-1 year 2 days' ],
	uuid => ['md5(random()::text)'],
	inet => [ q{inet '10.0.0.0' + signed(7)::bigint}, '::1/64' ]);
my @TYPES = ((sort keys %TYPES), ('text') x 12);

# Letters of each encoding.  In the last three, some end in the byte of \ or |.
my %LETTERS = (
	UTF8 => [ 'é', '€', '😀', "\xC2\xA0", "\xE2\x80\xA8", "x\xEF\xBB\xBF" ],
	LATIN1 => [ 'é', 'ÿ', "\xC2\xA0" ],
	WIN1252 => [ '€', '“', 'ß' ],
	KOI8R => [ 'ж', 'Я' ],
	EUC_JP => [ '表', 'ｱ' ],
	SJIS => [ '表', 'ソ', 'ポ', 'ｱ' ],
	BIG5 => [ '功', '四' ],
	GB18030 => [ '乗', '亅', '😀' ]);
my @ENCODINGS = ((sort keys %LETTERS), ('UTF8') x 7);

# Perl's names of the encodings that it has
my %PERL_ENCODINGS =
  (UTF8 => 'UTF-8', LATIN1 => 'latin1', WIN1252 => 'cp1252', KOI8R => 'koi8-r', SJIS => 'shiftjis');

# Columns that are not written as PostgreSQL prints them: the type, a random
# value, the column's options, and the field for the value ":value"
my %EPOCH_SCALES = (seconds => 1, milliseconds => 1e3, microseconds => 1e6, nanoseconds => 1e9);
my %NEGATIVE_FORMATS = (unicode_minus => '−\1', trailing_minus => '\1-', parentheses => '(\1)');
my $RECENT_TIME = q{timestamp '2000-01-01' + signed(9.5) * interval '1 second'};
my @FORMATTED_COLUMNS = (
	(   map { [ 'timestamptz', $RECENT_TIME, "epoch '$_'", "trim_scale(extract(epoch FROM :value) * $EPOCH_SCALES{$_})" ] }
		sort keys %EPOCH_SCALES),
	(   map { [ 'numeric', 'round(signed(9), 2)', "negative_format '$_'", "regexp_replace(:value::text, '-(.*)', '$NEGATIVE_FORMATS{$_}')" ] }
		sort keys %NEGATIVE_FORMATS),
	[ 'timestamp', $RECENT_TIME, q{time_separator '.'}, q{replace(:value::text, ':', '.')} ],
	[ 'date', 'moment()', q{null_zero_dates 'true'}, q{coalesce(:value::text, '0000-00-00')} ],
	[ 'varchar', q{'00' || abs(signed(2))::int}, q{unwrap_formulas 'true'}, q{'="' || :value || '"'} ],
	[ 'int', 'signed(9)', undef, q{:value || '.0'} ]);

# The DEFAULT of every text column
my $DEFAULT_TEXT = 'a';

sub join_list  { my @items = @_; return join ', ', @items; }
sub join_names { my @columns = @_; return join_list(map { $_->{name} } @columns); }

# The options that COPY and rownum have in common.  The text format has no way
# to write a value that equals the NULL marker, so no value has its markers.
sub generate_dialect
{
	my $quote = choose_one(('"') x 4, q{'}, '~');
	my %dialect = (
		format => 'csv',
		delimiter => choose_one(',', ',', ',', ';', "\t", '|', ':', ' ', "\x01"),
		encoding => choose_one(@ENCODINGS));
	return (%dialect, format => 'text', null => choose_one('\N', '\N', 'nil')) if draw_boolean(0.25);
	return (
		%dialect,
		quote => $quote,
		escape => choose_one($quote, $quote, $quote, '\\', '\\', '^'),
		null => choose_one(('') x 5, qw(\N NULL NA - 0)));
}

# Adds the options that COPY TO does not have.
sub extend_dialect
{
	my (%dialect) = @_;
	my %choices = (
		skip_lines => [ 1, 2, 5 ],
		comment => [ '#', '#', '//', '--', 'rem' ],
		default => [ '\D', 'DEFAULT' ],
		footer => [ 'Total', 'a' ],
		fill_missing_fields => ['true'],
		log_verbosity => [qw(silent verbose)]);

	$dialect{encoding} = 'UTF8' unless $PERL_ENCODINGS{ $dialect{encoding} };
	$dialect{$_} = choose_one(@{ $choices{$_} }) for grep { draw_boolean(0.3) } sort keys %choices;
	$dialect{on_error} = 'ignore' if $dialect{log_verbosity};
	$dialect{strict_comments} = 'true' if $dialect{comment} && !$dialect{fill_missing_fields} && draw_boolean(0.3);
	return %dialect if $dialect{format} eq 'text';

	$dialect{delimiter} = choose_one('||', '::', ';|;', '<=>', "\t\t", $dialect{encoding} eq 'UTF8' ? ('¦', '→') : ())
	  if draw_boolean(0.35);
	if (draw_boolean(0.15))
	{
		# No value has these delimiters or this marker, and no number starts a comment.
		delete @dialect{qw(escape default)};
		@dialect{qw(quote delimiter null)} = ('', choose_one("\t", "\x01", '<|>'), 'nil');
		$dialect{comment} = '%' if $dialect{comment};
	}
	return %dialect;
}

# The variations that are read without an option
sub generate_layout
{
	my ($case, %dialect) = @_;
	return () if $dialect{format} eq 'text';

	my %layout = (quotes_all => draw_boolean(0.2), pads_quotes => $dialect{delimiter} ne ' ' && draw_boolean(0.3));
	return %layout if $dialect{fill_missing_fields};
	$layout{trailing_delimiter} = choose_one(qw(header rows))
	  if $case->{header} eq 'true' && !$dialect{second_header} && !$dialect{row_names} && draw_boolean(0.4);
	$layout{notes} = [ 'Exported', 'by rownum' ] if $case->{keep_blank_rows} eq 'false' && draw_boolean(0.4);
	return %layout;
}

sub generate_column
{
	my ($number, $case, $letters) = @_;
	my $name = choose_one(qw(c c c Col), 'a b', 'a,b;', 'a"', $letters->[0]) . $number;
	my %column = (heading => $name, name => '"' . ($name =~ s/"/""/gr) . '"', type => choose_one(@TYPES));
	my ($usual, @extremes) = @{ $TYPES{ $column{type} } };

	if (!$case->{uses_copy} && $case->{dialect}{encoding} eq 'UTF8' && draw_boolean(0.25))
	{
		($column{type}, $usual, @column{qw(options field)}) = @{ choose_one(@FORMATTED_COLUMNS) };
		@extremes = ();
	}
	my $extreme = @extremes ? 'pick(' . join_list(map { quote_literal($_) } @extremes) . ')' : 'NULL';
	my $nulls = choose_one(0, 0.1, 0.1, 0.5, 1);
	$column{value} = "CASE WHEN random() < $nulls THEN NULL "
	  . "WHEN random() < 0.05 THEN ${extreme}::$column{type} ELSE ($usual)::$column{type} END";
	return \%column;
}

# Returns the strings that text values consist of.
sub list_pieces
{
	my ($case) = @_;
	my %dialect = %{ $case->{dialect} };
	my @pieces = (
		@{ $LETTERS{ $dialect{encoding} } }, $dialect{footer} // (),
		' ', qw(" ' \\ \\. ; | a 007 NULL),
		',', 'some plain text that fills a block of the tokenizer');
	return @pieces if ($dialect{quote} // '"') eq '';
	return (
		@pieces,
		(grep { defined && $_ ne 'nil' } @dialect{qw(delimiter quote escape null default comment)}),
		$case->{newline}, "\r", "\r\n", "\t",
		$case->{newline} . ($dialect{comment} // '') . join($dialect{delimiter}, (1) x @{ $case->{columns} }) . $case->{newline});
}

# Creates the table, and exports a part of it for each file: with COPY in the dialect, or else as JSON.
sub build_write_script
{
	my ($case) = @_;
	my ($table, $columns, @files) = (@$case{qw(table columns)}, @{ $case->{files} });
	my $rows = choose_one(0, 1, 2, 10, 50, 50, 300, $case->{uses_copy} ? 1500 : 100);
	my $pieces = 'ARRAY[' . join_list(map { quote_literal($_) } list_pieces($case)) . ']';
	my $values = join_list(map { "$_->{value} AS $_->{name}" =~ s/:pieces/$pieces/r } @$columns);
	my $force = choose_one('', '', ', FORCE_QUOTE *', ', FORCE_QUOTE (' . join_names(choose_one(@$columns)) . ')');
	my ($outputs, $options) = (join_names(@$columns),
		format_options(%{ $case->{dialect} }, header => $case->{header} eq 'false' ? 'off' : 'on')
		  . ($case->{dialect}{format} eq 'csv' ? $force : ''));

	if (!$case->{uses_copy})
	{
		my $fields = join_list(map { '(' . ($_->{field} // ':value') =~ s/:value/$_->{name}/r . ')::text' } @$columns);
		($outputs, $options) = ("to_json(ARRAY[$fields])", q{format 'csv', delimiter E'\x02', quote E'\x03'});
	}
	return join "\n", 'SELECT setseed(' . rand() . ');',
	  "CREATE TABLE $table AS SELECT n, $values FROM generate_series(0, $rows - 1) n;", map {
		sprintf "COPY (SELECT %s FROM $table WHERE n * %d / $rows = $_ ORDER BY n) TO %s (%s);",
		  $outputs, scalar @files, quote_literal($files[$_]), $options
	  } 0 .. $#files;
}

sub declare_column
{
	my ($column) = @_;
	return join ' ', @$column{qw(name type)},
	  $column->{options} ? "OPTIONS ($column->{options})" : (),
	  $column->{type} eq 'text' ? "DEFAULT '$DEFAULT_TEXT'" : ();
}

# Prints the plan, the rows read and the rows written, each with a terminator.
sub build_read_script
{
	my ($case, $filename) = @_;
	my ($columns, %dialect) = ($case->{columns}, %{ $case->{dialect} });
	my $by_name = $case->{header} =~ /true|match/;
	my @declared = $by_name ? shuffle(@$columns) : @$columns;
	my @shown = draw_boolean(0.7) ? @declared : grep { draw_boolean(0.5) } @declared;
	my $select = 'SELECT to_json(ROW(' . join_names(@shown) . ')::text)';
	my $chunk_size = draw_chunk_size();

	delete $dialect{delimiter}
	  if $by_name && @declared > 1 && $dialect{format} eq 'csv' && $dialect{delimiter} =~ /\A[,;\t|]\z/ && draw_boolean(0.5);
	my $table = define_table(
		$filename,
		join_list(map { declare_column($_) } @declared),
		format_options(%dialect, %$case{qw(header keep_blank_rows)}));
	my $workers = force_workers($case->{workers});
	return <<~"END";
		BEGIN; $table
		$workers SET rownum.chunk_size = $chunk_size;
		EXPLAIN (COSTS OFF) $select FROM t;
		\\echo ==
		$select FROM t;
		\\echo ==
		ROLLBACK;
		$select FROM $case->{table} ORDER BY n;
		\\echo ==
		END
}

sub add_header_options
{
	my ($case) = @_;
	my ($dialect, $columns) = @$case{qw(dialect columns)};

	if (!$dialect->{fill_missing_fields} && draw_boolean(0.3))
	{
		$dialect->{row_names} = 'true';
		unshift @$columns, { name => 'row_name', type => 'varchar', value => q{'r' || n}, options => q{column_name ''} };
	}
	$dialect->{second_header} = join $dialect->{delimiter}, ('unit') x @$columns if draw_boolean(0.3);
	return;
}

sub generate_case
{
	my ($number) = @_;
	my $uses_copy = draw_boolean(0.5);
	my %dialect = $uses_copy ? generate_dialect() : extend_dialect(generate_dialect());
	my $has_id = !$uses_copy || draw_boolean(0.6);
	my $case = {
		table => "table_$number",
		directory => "$root/$number",
		files => [ map { "$root/$number-$_.export" } 1 .. choose_one(1, 1, 2, 5) ],
		header => choose_one(qw(true true match skip false)),
		keep_blank_rows => $has_id ? choose_one(qw(false false true)) : 'true',
		uses_copy => $uses_copy,
		dialect => \%dialect,
		newline => choose_one("\n", "\n", "\r\n", "\r"),
		workers => choose_one(0, 0, 1, 2, 3)
	};
	my @columns = map { generate_column($_, $case, $LETTERS{ $dialect{encoding} }) } 1 .. choose_one(1, 2, 3, 5, 8, 20);

	# With an id, no row is blank.
	splice @columns, rand(@columns + 1), 0, { name => 'id', heading => 'id', type => 'int', value => 'n' } if $has_id;
	$case->{columns} = \@columns;
	add_header_options($case) if !$uses_copy && $case->{header} eq 'true';
	$case->{layout} = { %dialect, newline => $case->{newline}, $uses_copy ? () : generate_layout($case, %dialect) };
	my $zone = "SET TimeZone = '" . choose_one(qw(UTC Europe/Amsterdam America/St_Johns)) . "';\n";
	$case->{write} = $zone . build_write_script($case) . "\n";
	return $case;
}

# Returns the content of the file for the rows that were exported to $path.
sub convert_export
{
	my ($case, $path) = @_;
	my ($layout, @columns) = ($case->{layout}, @{ $case->{columns} });

	# Values hold a bare LF only where that is the newline, so none changes.
	return slurp_file($path) =~ s/(?<!\r)\n/$case->{newline}/gr if $case->{uses_copy};

	my $json = JSON::PP->new;
	my @rows = map { $json->decode($_) } split /\n/, slurp_file($path);
	for my $index (grep { $layout->{default} && $columns[$_]{type} eq 'text' } 0 .. $#columns)
	{
		$_->[$index] = \$layout->{default} for grep { ($_->[$index] // '') eq $DEFAULT_TEXT } @rows;
	}
	push @rows, [ $layout->{footer}, (1) x $#columns ] if $layout->{footer};
	unshift @rows, $layout->{second_header} // ();

	my $header = $case->{header} eq 'false' ? undef : [ map { $_->{heading} // () } @columns ];

	# Lines are notes only below a header or a row.
	$layout = { %$layout, notes => undef } unless $header || @rows;
	return encode($PERL_ENCODINGS{ $layout->{encoding} }, decode('UTF-8', format_file($layout, $header, @rows)));
}

# Only workers may change the order of rows.
sub find_mismatch
{
	my ($case, @outputs) = @_;
	my ($read, $written) = map { [ $case->{workers} ? sort split /\n/ : split /\n/ ] } @outputs;
	my $row = first { ($read->[$_] // '') ne ($written->[$_] // '') } 0 .. max($#$read, $#$written);
	return unless defined $row;
	return sprintf "read  %s\nwrote %s", map { $_->[$row] // 'no more rows' } $read, $written;
}

my $parallel_plans = 0;
srand $seed;
for (my $done = 0; $done < $count; $done += $batch_size)
{
	my @cases = map { generate_case($_) } $done .. min($done + $batch_size, $count) - 1;
	my $start = "SET client_encoding = 'UTF8';\n";
	$node->safe_psql('postgres', join '', $start, map { $_->{write} } @cases);
	for my $case (@cases)
	{
		my @contents = map { convert_export($case, $_) } @{ $case->{files} };
		$case->{read} = build_read_script($case, store_files($case->{directory}, $case->{dialect}{encoding}, @contents));
		$case->{first_bytes} = substr $contents[0], 0, 1000;
	}

	my (undef, $output, $errors) = $node->psql(
		'postgres',
		join('', $start, map { "$_->{read}\\warn ==\n" } @cases),
		on_error_stop => 0);
	my @outputs = split /^==\n?/m, $output, -1;
	my @errors = split /^==\n?/m, $errors, -1;
	my $mismatch_count = 0;

	for my $case (@cases)
	{
		my ($plan, @rows) = splice @outputs, 0, 3;
		my $mismatch = shift(@errors) || (@rows < 2 ? 'not read' : find_mismatch($case, @rows));
		$parallel_plans++ if $plan && $plan =~ /Parallel Foreign Scan/;
		next unless $mismatch;
		diag join "\n", $mismatch, @$case{qw(write read)}, 'The first file starts with ' . quote_literal($case->{first_bytes});
		$mismatch_count++;
	}
	is($mismatch_count, 0, "tables from $done with seed $seed");
}

cmp_ok($parallel_plans, '>=', 0.2 * $count, "$parallel_plans plans have workers");

done_testing();
