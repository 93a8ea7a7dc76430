# Makes random ranking and DISTINCT ON queries over the tables of
# test/data/random_tables.sql, each with a reference that has the same rows.
#
# SQL does not define the order of tied rows.  So a query either ends
# its order with the unique column id, or shows only its keys, or reads a file:
# there ties keep input order, and only the reference is ordered by id.
package RandomQuery;

use strict;
use warnings;

use Exporter qw(import);

our @EXPORT_OK = qw(make_random_query);

# Each key, with a function of it that prints equal values alike
my %KEYS = (
	(
		map { $_ => '%s' } qw(
		  small medium large flag day moment instant clock token word english
		  bytewise label bytes mood list address cash bits positive),
		'medium % 3', '-large', 'small + medium', 'small IS NULL',
		'nullif(small, 1)', 'coalesce(medium, 0)', 'lower(word)',
		'left(english, 2)', 'word COLLATE linguistic', 'english COLLATE "C"',
		'word || label', q{date_trunc('month', moment)}, 'ARRAY[small, medium]',
		'CASE WHEN flag THEN word END', 'small::oid', 'word::name', 'id / 7'),
	amount => 'trim_scale(%s)',
	'amount * 2' => 'trim_scale(%s)',
	single => '%s + 0',
	wide => '%s + 0',
	span => 'extract(epoch FROM justify_hours(%s))',
	padded => 'rtrim(%s)',
	caseless => 'lower(%s COLLATE "C")',
	'word COLLATE insensitive' => 'lower(%s COLLATE "C")');
my @KEYS = sort keys %KEYS;
my @COLUMNS = grep { /^\w+$/ } @KEYS;

# None may become a join, whose rows have no input order.
my @FILTERS = (
	'id % 3 <> 0', 'small > 0', 'medium IS NOT NULL', 'flag',
	q{word LIKE 'a%'}, 'amount < 2 OR flag', 'small = 1', 'id < 4', 'id < 0',
	'medium < (SELECT 10)',
	'small NOT IN (SELECT weight FROM weights WHERE weight > 1)',
	'large <> $2', 'length(note) > 20');

my @BOUNDS = (
	'%s <= %s', '%s < %s', '%s = %s', '%2$s >= %1$s', '%2$s > %1$s',
	'%2$s = %1$s', '%s BETWEEN 2 AND %s', '%s > %s', '%s <> %s',
	'%1$s <= %2$s AND %1$s < 3', '%1$s <= %2$s OR %1$s = 7');
my @LIMITS = (
	1, 1, 1, 2, 2, 3, 10, 200, 0, -1, '2::smallint', '3::bigint', '2.5',
	'2::float8', '9223372036854775807', '$1', '$1', '$2', '$1 + 1',
	'(SELECT 2)', 'NULL::int');

sub choose_one { my @choices = @_; return $choices[ rand @choices ]; }
sub draw_boolean { my ($probability) = @_; return rand() < $probability; }
sub join_list { my @items = @_; return join ', ', @items; }

sub choose_several
{
	my ($count, @choices) = @_;
	return map { splice @choices, rand @choices, 1 } 1 .. $count;
}

sub format_clause
{
	my ($keyword, @items) = @_;
	return @items ? " $keyword " . join_list(@items) : '';
}

sub make_sort_key
{
	my ($expression) = @_;
	return {
		expression => $expression,
		direction => choose_one('', '', ' DESC')
		  . choose_one('', '', ' NULLS FIRST', ' NULLS LAST')
	};
}

sub get_expressions { my @keys = @_; return map { $_->{expression} } @keys; }

sub format_sort_keys
{
	my @keys = @_;
	return map { $_->{expression} . $_->{direction} } @keys;
}

sub format_canonical_value
{
	my ($key, $value) = @_;
	return sprintf $KEYS{$key} // '%s', "($value)";
}

sub make_random_source
{
	my $table = draw_boolean(0.03) ? 'many' : 'few';
	my $kind = choose_one(qw(file file file file table table parts join union));
	my %from = (
		file => "${table}_file",
		table => $table,
		parts => 'parts',
		join => choose_one($table, "${table}_file")
		  . choose_one(' ', ' LEFT ')
		  . 'JOIN weights ON weight = small',
		union => '(SELECT * FROM few WHERE id % 2 = 0 UNION ALL '
		  . 'SELECT * FROM few_file WHERE id % 2 = 1) halves');
	my $grouped = draw_boolean(0.08);
	return {
		from => $from{$kind} . (draw_boolean(0.4) ? ' WHERE ' . choose_one(@FILTERS) : ''),
		grouped => $grouped,
		is_file => $kind eq 'file' && !$grouped
	};
}

sub make_random_window
{
	my ($min_partition_keys) = @_;
	my $partition_keys = choose_one($min_partition_keys, 1, 1, 1, 2, 3);
	my @keys = map { make_sort_key($_) }
	  choose_several($partition_keys + choose_one(0, 1, 1, 1, 2, 3), @KEYS);
	return {
		partition => [ splice @keys, 0, $partition_keys ],
		order => \@keys
	};
}

# Returns a ranking's call, in the query and in the reference.
sub format_ranking
{
	my ($function, $window, $ties) = @_;
	my $partition = format_clause('PARTITION BY', get_expressions(@{ $window->{partition} }));
	my @order = format_sort_keys(@{ $window->{order} });
	my $frame = choose_one(('') x 9, ' ROWS UNBOUNDED PRECEDING');
	my ($partial_order, $total_order) =
	  map { "$function() OVER ($partition" . format_clause('ORDER BY', @$_) . "$frame)" }
	  \@order, [ @order, 'id' ];

	return ($partial_order, $partial_order) if $function ne 'row_number' || $ties eq 'hidden';
	return ($ties eq 'broken' ? $total_order : $partial_order, $total_order);
}

# Returns the select list without rankings, the clauses up to ORDER BY, and the
# deterministic output expressions.  The window keys are columns k0, k1...
sub build_query_body
{
	my ($source, $ties, @windows) = @_;
	my @keys = map { get_expressions(@{ $_->{partition} }, @{ $_->{order} }) } @windows;
	my @payload = $ties eq 'hidden' ? ()
	  : ('id', choose_several(choose_one(0, 1, 3), @COLUMNS, ('note') x 5));
	my @select = (
		(map { "$keys[$_] AS k$_" } 0 .. $#keys),
		(map { "$payload[$_] AS c$_" } 0 .. $#payload));
	my @shown = $ties eq 'hidden'
	  ? map { format_canonical_value($keys[$_], "k$_") } 0 .. $#keys
	  : ((map { "c$_" } 0 .. $#payload), grep { draw_boolean(0.5) } map { "k$_" } 0 .. $#keys);
	my $from = " FROM $source->{from}";

	$from .= format_clause('GROUP BY', 'id', @keys, @payload) if $source->{grouped};
	return (\@select, $from, \@shown);
}

sub make_window_query
{
	my ($source, $ties) = @_;
	my @windows = map { make_random_window(0) } 1 .. ($ties eq 'hidden' ? 1 : choose_one(1, 1, 1, 2, 3));
	my ($select, $from, $shown) = build_query_body($source, $ties, @windows);
	my (@query, @reference, @bounds);

	for my $window (@windows)
	{
		for my $function (choose_several(choose_one(1, 1, 1, 2, 3), qw(row_number row_number rank dense_rank)))
		{
			my $name = 'n' . @query;
			my ($call, $reference_call) = format_ranking($function, $window, $ties);
			push @query, "$call AS $name";
			push @reference, "$reference_call AS $name";
			push @$shown, $name;
			push @bounds, sprintf choose_one(@BOUNDS), $name, choose_one(@LIMITS)
			  if draw_boolean(@query == 1 ? 0.5 : 0.15);
		}
	}

	# The window's own order, which the node can give, or a variation of it
	my @order = (@{ $windows[0]{partition} }, @{ $windows[0]{order} });
	$_->{direction} = '' for grep { draw_boolean(0.8) } @{ $windows[0]{partition} };
	splice @order, 1 + rand @order if @order && draw_boolean(0.3);
	my $sort = draw_boolean(0.3) ? format_clause('ORDER BY', format_sort_keys(@order)) : '';

	return {
		inner => [ map { 'SELECT ' . join_list(@$select, @$_) . $from . $sort } \@query, \@reference ],
		where => @bounds ? ' WHERE (' . join(') AND (', @bounds) . ')' : '',
		shown => $shown,
		order => \@order
	};
}

sub make_distinct_query
{
	my ($source, $ties) = @_;
	my $window = make_random_window(1);
	my ($select, $from, $shown) = build_query_body($source, $ties, $window);
	my @order = (@{ $window->{partition} }, @{ $window->{order} });
	my $start = 'SELECT DISTINCT ON (' . join_list(get_expressions(@{ $window->{partition} })) . ') '
	  . join_list(@$select) . $from;
	my $partial_order = $start . format_clause('ORDER BY', format_sort_keys(@order));
	my $total_order = "$partial_order, id";
	my %inner = (
		hidden => [ $partial_order, $partial_order ],
		broken => [ $total_order, $total_order ],
		kept => [ $partial_order, $total_order ]);

	return {
		inner => $inner{$ties},
		where => '',
		shown => $shown,
		order => \@order
	};
}

# Returns the text around the inner query.  The first column of the result
# must come in the same order as in the reference.
sub make_outer_query
{
	my ($query) = @_;
	my @order = @{ $query->{order} };
	my $shown = join_list(@{ $query->{shown} });
	my $digest = "count(*), sum(hashtext(ROW($shown)::text))";
	my $result_form = choose_one(qw(rows ordered aggregate aggregate groups));

	return ("SELECT 0, $digest FROM (", ") s$query->{where}") if $result_form eq 'aggregate';
	return ("SELECT 0, $digest FROM (",
		") s$query->{where} GROUP BY hashtext(ROW($shown)::text) % 5")
	  if $result_form eq 'groups';
	return ("SELECT 0, $shown FROM (", ") s$query->{where}") if $result_form eq 'rows';

	my $position = join_list(map { format_canonical_value($order[$_]{expression}, "k$_") } 0 .. $#order);
	return ("SELECT ROW($position), $shown FROM (",
		") s$query->{where}" . format_clause('ORDER BY', map { "k$_$order[$_]{direction}" } 0 .. $#order));
}

sub make_random_settings
{
	my $gather_cost = choose_one(0, 0, 1e6);
	my %settings = (
		work_mem => choose_one('64kB', '256kB', '4MB'),
		max_parallel_workers_per_gather => choose_one(0, 0, 0, 0, 1, 2, 3),
		max_parallel_workers => choose_one(8, 8, 8, 0),
		parallel_leader_participation => choose_one(qw(on on on off)),
		parallel_setup_cost => $gather_cost,
		plan_cache_mode => choose_one(qw(force_generic_plan force_custom_plan)),
		'rownum.chunk_size' => choose_one('4kB', '256kB'));
	return join ' ', map { "SET $_ = '$settings{$_}';" } sort keys %settings;
}

# The query and its reference take two parameters, an int and a bigint.
sub make_random_query
{
	my $source = make_random_source();
	my $ties = choose_one('hidden', 'broken', $source->{is_file} ? ('kept') x 4 : 'broken');
	my $query = draw_boolean(0.25) ? make_distinct_query($source, $ties) : make_window_query($source, $ties);
	my ($before, $after) = make_outer_query($query);
	my ($sql, $reference) = map { $before . $_ . $after } @{ $query->{inner} };

	return {
		sql => $sql,
		reference => $reference,
		arguments => join_list(choose_one(1, 2, 5, 0, 'NULL'), choose_one(1, 3, 4_294_967_297)),
		settings => make_random_settings(),
		is_file => $source->{is_file}
	};
}

1;
