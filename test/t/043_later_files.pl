# What attach infers from one random file never changes the rows of a later
# file from the same writer: that gives its rows, or an error that names it.
# ROWNUM_TEST_TABLES and ROWNUM_TEST_SEED set how many tables, and which.
use strict;
use warnings;

use Cwd        qw(abs_path);
use List::Util qw(any shuffle sum0);
use PostgreSQL::Test::Utils;
use RandomFile qw(choose_one draw_boolean draw_chunk_size quote_literal format_options format_row format_file store_files);
use ReaderTest qw(start_node force_workers);
use Test::More;

my $count = $ENV{ROWNUM_TEST_TABLES} // 60;
my $seed  = $ENV{ROWNUM_TEST_SEED}   // 1;

my $node = start_node('later_files');
my $root = abs_path(PostgreSQL::Test::Utils::tempdir);

# A cell is a pair: the field, as format_row takes it, and the value that PostgreSQL must print.
sub make_cell { my ($value) = @_; return [ $value, $value ]; }

sub draw_integer { my ($minimum, $maximum) = @_; return $minimum + int rand($maximum - $minimum + 1); }
sub draw_word    { return ucfirst join '', map { choose_one('a' .. 'z') } 1 .. 8; }
sub draw_amount  { return sprintf '%d.%02d', draw_integer(1, 10**draw_integer(1, 7)), rand 100; }
sub draw_date    { return sprintf '2024-%02d-%02d', draw_integer(1, 12), draw_integer(1, 28); }
sub draw_time    { return sprintf '%s %02d:%02d:%02d', draw_date(), draw_integer(3, 20), rand 60, rand 60; }

# Returns a cell for $value, whose field is what $rewrite makes of $_.
sub rewrite_cell
{
	my ($value, $rewrite) = @_;
	local $_ = $value;
	return [ $rewrite->(), $value ];
}

sub group_digits
{
	my ($number, $thousands, $decimal) = @_;
	my ($whole, $fraction) = split /\./, $number;
	return ($whole =~ s/(?<=\d)(?=(?:\d{3})+\z)/$thousands/gr) . $decimal . $fraction;
}

sub generate_negative_cell
{
	my ($format) = @_;
	my $amount = draw_amount();
	return draw_boolean(0.6) ? [ sprintf($format, $amount), "-$amount" ] : make_cell($amount);
}

# Each kind of column has a function that returns a random cell.
my %COLUMN_KINDS = (
	text    => sub { make_cell(draw_word()) },
	integer => sub { make_cell(draw_integer(3000, 99_999)) },
	amount  => sub { make_cell(draw_amount()) },
	date    => sub { make_cell(draw_date()) },
	boolean => sub { choose_one([qw(true t)], [qw(FALSE f)]) },
	lsn     => sub { make_cell(sprintf '%X/A%06X', rand 256, rand 2**24) },
	day_first_date   => sub { rewrite_cell(draw_date(),   sub { join '/', reverse split /-/ }) },
	month_first_date => sub { rewrite_cell(draw_date(),   sub { s{(\d+)-(\d+)-(\d+)}{$2/$3/$1}r }) },
	decimal_comma    => sub { rewrite_cell(draw_amount(), sub { group_digits($_, '.', ',') }) },
	space_groups     => sub { rewrite_cell(draw_amount(), sub { group_digits($_, ' ', '.') }) },
	dotted_time      => sub { rewrite_cell(draw_time(),   sub { tr/:/./r }) },
	nanosecond_time  => sub { rewrite_cell(draw_time() . '.123457', sub { s/7\z/6789/r }) },
	zone_name => sub { rewrite_cell(draw_time() . '+00', sub { s/ (\d+)(.*)\+00/sprintf ' %02d%s CET', $1 + 1, $2/er }) },
	unicode_minus  => sub { generate_negative_cell('−%s') },
	trailing_minus => sub { generate_negative_cell('%s-') },
	parentheses    => sub { generate_negative_cell('(%s)') },
	null_marker    => sub { draw_boolean(0.3) ? [ 'NA', undef ] : make_cell(draw_integer(1, 999)) },
	zero_date      => sub { draw_boolean(0.3) ? [ '0000-00-00', undef ] : make_cell(draw_date()) },
	formula        => sub { rewrite_cell(sprintf('%05d', rand 999), sub { \qq{="$_"} }) });
my @PLAIN_KINDS = qw(text integer amount date);

# Text that some inferred option would give another meaning
my @AMBIGUOUS_TEXTS = (
	'#',     '# note', '#1',  'Total', 'TOTAL', 'Sum',  'kg',    'NA',
	'NULL',  '\N',     '\\',  'a\\',   '"',     '"a"',  '"a" b', '="007"',
	'007',   '(4.50)', '4.50-', '−4.50', '1 000', '1,5', '0000-00-00', '2024-03-28 17.05.44',
	'Note:', 'a b',    'a:b', 'a;b',   'a|b',   'a||b', 'a|',    ' a ',
	'sep=;', 'name',   "a\n# b", "a\n\nb");

# How a writer lays out its files.  "layout" is for format_file.  "required_value" is a
# value of the first file that the inference depends on.
my %STYLES = (
	plain              => {},
	title              => { has_title   => 1 },
	no_header          => { omits_header => 1 },
	row_names          => { has_row_names => 1, layout => { quotes_all => 1 } },
	row_numbers        => { has_row_names => 1, has_row_numbers => 1, layout => { delimiter => ';' } },
	second_header_row  => { has_units   => 1 },
	totals_row         => { has_totals  => 1 },
	comments           => { has_comments => 1 },
	notes              => { layout => { notes => [ 'Exported today', 'Confidential' ] } },
	delimiter_ends_header => { layout => { trailing_delimiter => 'header' } },
	delimiter_ends_rows   => { layout => { trailing_delimiter => 'rows' } },
	padded_quotes      => { layout => { quotes_all => 1, pads_quotes => 1 } },
	space_delimiter    => { layout => { delimiter => ' ' } },
	colon_delimiter    => { layout => { delimiter => ':' } },
	long_delimiter     => { layout => { delimiter => '||' } },
	unquoted_tsv       => { layout => { delimiter => "\t", quote => '' }, required_value => '"Big" box' },
	backslash_escape   => { layout => { escape => '\\' }, required_value => 'a "b", c' },
	backslash_null     => { layout => { null => '\N' }, has_nulls => 1 });

# Each changes the rows of a later file to other valid rows.  Column 0 is text, and column 1 an integer.
my %MUTATIONS = (
	'ambiguous text' => sub {
		my ($writer, $rows) = @_;
		for my $index (grep { $writer->{kinds}[$_] eq 'text' } 0 .. $#{ $writer->{kinds} })
		{
			$_->[$index] = make_cell(choose_one(@{ $writer->{texts} })) for @$rows;
		}
	},
	'a row that starts with #' => sub {
		my (undef, $rows) = @_;
		choose_one(@$rows)->[0] = make_cell(choose_one('#1', '# of items', '#'));
	},
	'a last row labelled Total' => sub {
		my (undef, $rows) = @_;
		$rows->[-1][0] = make_cell('Total');
	},
	'a first row with units' => sub {
		my ($writer, $rows) = @_;
		$rows->[0] = [ map { make_cell($_ eq 'text' ? 'kg' : undef) } @{ $writer->{kinds} } ];
	},
	'a first row with headings' => sub {
		my ($writer, $rows) = @_;
		$rows->[0][0] = make_cell($writer->{names}[0]);
	},
	'a last row of one value after an empty line' => sub {
		my (undef, $rows, $file) = @_;
		$_ = make_cell(undef) for @{ $rows->[-1] }[ 1 .. $#{ $rows->[-1] } ];
		$file->{has_empty_line} = 1;
	},
	'an empty last column' => sub { my (undef, $rows) = @_; $_->[-1] = make_cell(undef) for @$rows; },
	'an empty first column' => sub { my (undef, $rows) = @_; $_->[0] = make_cell(undef) for @$rows; },
	'equal first values'    => sub { my (undef, $rows) = @_; $_->[0] = $rows->[0][0] for @$rows; },
	'no second header row, totals row, title or comment' => sub { my (undef, undef, $file) = @_; $file->{is_bare} = 1; });

# Returns a column's field in a second header row.  With text in a text column, that row could be data.
sub get_unit
{
	my ($kind) = @_;
	return $kind =~ /text|formula/ ? undef : $kind eq 'integer' ? 'kg' : 'unit';
}

sub generate_writer
{
	my ($style_name, $kind) = @_;
	my $style  = $STYLES{$style_name};
	my %layout = (
		delimiter => choose_one(',', ',', ';', "\t", '|'),
		quote     => '"',
		null      => '',
		newline   => choose_one("\n", "\n", "\r\n"),
		%{ $style->{layout} // {} });
	my @kinds = ('text', 'integer', shuffle($kind, map { choose_one(@PLAIN_KINDS) } 1 .. rand 3));

	# The table has one decimal separator.
	@kinds = map { $_ eq 'amount' ? $kind : $_ } @kinds if $kind eq 'decimal_comma';
	return {
		%$style,
		style  => $style_name,
		layout => \%layout,
		kinds  => \@kinds,
		names  => [ (qw(name quantity alpha beta gamma))[ 0 .. $#kinds ] ],
		texts  => [ grep { $layout{quote} || !/\n/ } @AMBIGUOUS_TEXTS ]
	};
}

sub generate_rows
{
	my ($writer, $row_count) = @_;
	return [ map { [ map { $COLUMN_KINDS{$_}->() } @{ $writer->{kinds} } ] } 1 .. $row_count ];
}

# The first file has enough rows to determine each column's format.
sub generate_first_rows
{
	my ($writer) = @_;
	my $rows = generate_rows($writer, draw_integer(40, 60));
	$rows->[3][0] = make_cell($writer->{required_value}) if $writer->{required_value};
	$rows->[3][1] = make_cell(undef)               if $writer->{has_nulls};
	if ($writer->{has_row_numbers})
	{
		$rows->[$_][0] = make_cell($_ + 1) for 0 .. $#$rows;
	}
	return $rows;
}

sub build_totals_row
{
	my ($writer, $rows) = @_;
	my @fields = ('Total');
	for my $index (1 .. $#{ $writer->{kinds} })
	{
		my $format = { integer => '%d', amount => '%.2f' }->{ $writer->{kinds}[$index] };
		push @fields, $format && sprintf $format, sum0(map { $_->[$index][1] // 0 } @$rows);
	}
	return \@fields;
}

# Returns the content of a file with $rows.  With $file->{is_bare}, it has only the header besides.
sub format_content
{
	my ($writer, $rows, $file) = @_;
	my @names = @{ $writer->{names} };
	my @lines = map { [ map { $_->[0] } @$_ ] } @$rows;

	shift @names if $writer->{has_row_names};
	splice @lines, -1, 0, '' if $file->{has_empty_line};
	if (!$file->{is_bare})
	{
		splice @lines, rand @lines, 0, choose_one('# restarted', '#checkpoint') for $writer->{has_comments} ? 1 .. 2 : ();
		unshift @lines, [ map { get_unit($_) } @{ $writer->{kinds} } ] if $writer->{has_units};
		push @lines, build_totals_row($writer, $rows) if $writer->{has_totals};
	}
	return ($writer->{has_title} && !$file->{is_bare} ? "Weekly report$writer->{layout}{newline}" : '')
	  . format_file($writer->{layout}, $writer->{omits_header} ? undef : \@names, @lines);
}

# Returns the file's name, its content, and its rows as COPY prints them, in sorted order.
sub create_file
{
	my ($writer, $directory, $rows, $file) = @_;
	my %copy_layout = (format => 'text', delimiter => "\x01", null => 'is null');
	my $content     = format_content($writer, $rows, $file);

	# A row of bare delimiters is skipped.
	my @written = grep { $writer->{layout}{null} ne '' || any { defined $_->[0] } @$_ } @$rows;
	my @values  = map  { [ map { $_->[1] } @$_ ] } @written;
	return {
		%$file,
		filename => store_files($directory, 'UTF8', $content),
		content  => $content,
		expected => join("\n", sort map { format_row(\%copy_layout, @$_) } @values)
	};
}

sub generate_later_file
{
	my ($writer, $directory, @mutations) = @_;
	my $rows = generate_rows($writer, choose_one(1, 2, 5, 30));
	my %file = (description => join(', ', @mutations) || 'an ordinary file', is_ordinary => !@mutations);

	if ($writer->{has_row_numbers})
	{
		$rows->[$_][0] = make_cell($_ + 1) for 0 .. $#$rows;
	}
	$MUTATIONS{$_}->($writer, $rows, \%file) for @mutations;

	# A writer of totals rows could not tell a last row with that label from one.
	$file{is_bare} = 0 if $writer->{has_totals} && any { ($_->[1] // '') eq 'Total' } @{ $rows->[-1] };
	return create_file($writer, $directory, $rows, \%file);
}

sub generate_case
{
	my ($number, $style, $kind) = @_;
	my $writer = generate_writer($style, $kind);
	my @mutations = sort keys %MUTATIONS;
	my @later = ([], (map { [$_] } @mutations), map { [ (shuffle @mutations)[ 0, 1 ] ] } 1 .. 2);
	my @files = create_file($writer, "$root/$number", generate_first_rows($writer), { description => 'the first file', is_ordinary => 1 });

	push @files, map { generate_later_file($writer, "$root/$number-$_", @{ $later[$_] }) } 0 .. $#later;
	return { name => "$style with $kind", files => \@files };
}

# Prints the definition and then each file's rows, each with a terminator on both streams.
sub build_script
{
	my ($case) = @_;
	my $terminator = "\\echo ==\n\\warn ==\n";
	my $first = quote_literal($case->{files}[0]{filename});
	my $script = "BEGIN; SELECT rownum.attach('t', $first) \\gset\n"
	  . "SELECT ftoptions FROM pg_foreign_table;\n$terminator";

	for my $file (@{ $case->{files} })
	{
		$script .= force_workers(draw_boolean(0.05) ? 2 : 0) . 'SET rownum.chunk_size = ' . draw_chunk_size() . ';'
		  . 'ALTER FOREIGN TABLE t OPTIONS (SET ' . format_options(filename => $file->{filename}) . ");\n"
		  . "COPY (SELECT * FROM t) TO STDOUT (DELIMITER E'\\x01', NULL 'is null');\n$terminator";
	}
	return "${script}ROLLBACK;\n";
}

# Returns a description of what is wrong with the result of reading $file, or nothing.
sub find_fault
{
	my ($file, $output, $error) = @_;
	my $actual = join "\n", sort split /\n/, $output;
	return if $error ? !$file->{is_ordinary} && $error =~ /ERROR:  (?!XX).*\Q$file->{filename}/s : $actual eq $file->{expected};
	return "$file->{description}: " . quote_literal(substr $file->{content}, 0, 600) . "\n"
	  . ($error || "read:\n$actual\nexpected:\n$file->{expected}" =~ tr/\x01/|/r);
}

sub check_case
{
	my ($case) = @_;
	my (undef, $output, $errors) = $node->psql(
		'postgres', "\\set ON_ERROR_ROLLBACK on\n\\set VERBOSITY verbose\n"
		  . "SET client_encoding = 'UTF8'; SET client_min_messages = error; SET TimeZone = 'UTC'; SET DateStyle = 'ISO';\n"
		  . build_script($case),
		on_error_stop => 0);
	my ($definition,   @outputs) = split /^==\n?/m, $output, -1;
	my ($attach_error, @errors)  = split /^==\n?/m, $errors, -1;
	my @files = @{ $case->{files} };
	my @faults = $attach_error ? find_fault($files[0], '', $attach_error) : map { find_fault($files[$_], $outputs[$_], $errors[$_]) } 0 .. $#files;

	is(scalar @faults, 0, "$case->{name}, seed $seed") or diag join "\n", $definition, @faults;
	return;
}

# Each style comes with plain columns, each kind of column in the plain style, and the rest are random pairs.
srand $seed;
my @pairs = ((map { [ $_, 'text' ] } sort keys %STYLES), map { [ 'plain', $_ ] } sort keys %COLUMN_KINDS);
push @pairs, [ choose_one(sort keys %STYLES), choose_one(sort keys %COLUMN_KINDS) ] while @pairs < $count;
check_case(generate_case($_, @{ $pairs[$_] })) for 0 .. $#pairs;

done_testing();
