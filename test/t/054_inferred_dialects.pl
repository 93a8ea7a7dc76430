# The delimiters, quoting, comments and row names that inference detects
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use Cwd qw(abs_path);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node);
use Test::More;

my $node = start_node('inferred_dialects');

# Attaches a directory of files with the contents in "files", adds the file
# "later", and reads the table.  Returns its rows as JSON, and the messages.
sub attach_and_read
{
	my ($files, %arguments) = @_;
	my $directory = abs_path(PostgreSQL::Test::Utils::tempdir);
	my @contents = ref $files ? @$files : $files;
	my $options = $arguments{options} // '{}';
	append_to_file("$directory/$_.csv", $contents[$_]) for 0 .. $#contents;
	append_to_file("$directory/later", $arguments{later} // '');
	my $alter =
	  $arguments{later}
	  ? "ALTER FOREIGN TABLE t OPTIONS (SET filename '$directory/later');"
	  : '';
	my (undef, $rows, $messages) = $node->psql(
		'postgres', qq{
		BEGIN;
		SELECT rownum.attach('t', '$directory', NULL, '$options') \\gset
		$alter
		SELECT string_agg(to_json(t)::text, '') FROM t});
	return ($rows, $messages);
}

sub check_rows
{
	my ($files, $expected, $name, %arguments) = @_;
	my ($rows, $messages) = attach_and_read($files, %arguments);
	return is($rows, $expected, $name) || diag $messages;
}

sub check_message
{
	my ($files, $expected, $name, %arguments) = @_;
	return like((attach_and_read($files, %arguments))[1], $expected, $name);
}

my $items = '{"id":4,"item":"bolt","price":2.5}{"id":9,"item":"nut","price":3.5}';
for my $delimiter (' ', ':', '||', '::', '~|~', '|~|', "\t|\t", "\x01", '^',
	"\xc2\xa6")
{
	check_rows("id,item,price\n4,bolt,2.5\n9,nut,3.5\n" =~ s/,/$delimiter/gr,
		$items, 'delimiter 0x' . unpack 'H*', $delimiter);
}
check_rows("Price list\n\nid:item:price\n4:bolt:2.5\n9:nut:3.5\n",
	$items, 'a title above a colon-delimited table');
check_rows([ "id item price\n", "id item price\n4 bolt 2.5\n9 nut 3.5\n" ],
	$items, 'a file without rows takes the delimiter of the others');
check_rows("a||b\n1||x|y\n2||\n", '{"a":1,"b":"x|y"}{"a":2,"b":null}',
	'a value contains part of the delimiter');
check_rows("a|b|c\n1||x\n2||y\n",
	'{"a":1,"b":null,"c":"x"}{"a":2,"b":null,"c":"y"}',
	'an empty column is not part of the delimiter');
check_rows("a::x,b\n1::2,3\n", '{"a_x":"1::2","b":3}',
	'a comma in the header takes precedence');
check_rows("7::5::x\n3::4::y\n",
	'{"column_1":7,"column_2":5,"column_3":"x"}{"column_1":3,"column_2":4,"column_3":"y"}',
	'a long delimiter without a header', options => '{"header": false}');
check_message([ "a:b\n1:x\n2:y\n", "a,b\n3,z\n" ],
	qr/ERROR:  files have different delimiters/, 'a stored delimiter must fit all files');

for my $lines (
	[ 'full name',           'Ana Lee',         'Bo Kim' ],
	[ 'home street address', '12 Main St',      '5 Oak Ave' ],
	[ 'phone number',        '555 1234',        '555 9876' ],
	[ 'what was said',       'it is late',      'we are done' ],
	[ 'hh:mm',               '9:30',            '10:45' ],
	[ 'url',                 'https://a.test/', 'https://b.test/' ],
	[ 'symbol',              'std::map',        'std::set' ],
	[ 'Note: text',          'Todo: call',      'Done: write' ])
{
	my ($header, @values) = @$lines;
	my ($rows) = attach_and_read(join '', map { "$_\n" } @$lines);
	is($rows =~ s/"\w+"://gr, join('', map { qq({"$_"}) } @values),
		"\"$header\" is one column");
}
check_rows("start time\n2024-01-05 10:00:00\n2024-01-06 11:00:00\n",
	'{"start_time":"2024-01-05T10:00:00"}{"start_time":"2024-01-06T11:00:00"}',
	'timestamps are one column');

my $unquoted = qq{a\tb\n1\t"x" y\n2\t"z\n3\t\\N\n};
check_rows($unquoted,
	'{"a":1,"b":"\"x\" y"}{"a":2,"b":"\"z"}{"a":3,"b":null}',
	'unquoted TSV with \N');
check_message($unquoted, qr/NOTICE:  reading quotes as data/,
	'unquoted TSV draws a notice');
for my $case (
	[ 'commas',          qq{a,b\n1,"x" y\n} ],
	[ 'a quoted header', qq{"a"\t"b"\n1\t"x" y\n2\tz\n3\tz\n} ],
	[ 'a quoted column', qq{a\tb\n1\t"x"\n2\t"y"\n3\t"z" z\n} ],
	[ 'doubled quotes',  qq{a\tb\n1\t"x ""y"""\n2\tz\n3\t"z" z\n} ],
	[ 'a truncated row', qq{a\tb\n1\tx\n2\t"y} ])
{
	check_message($case->[1], qr/ERROR: .*quote/,
		"a malformed file with $case->[0] is not read as unquoted");
}

my $commented = "# start\nname;n\nx;1\n# a\n#b\n# c\n# d\ny;2\n";
check_rows($commented, '{"name":"x","n":1}{"name":"y","n":2}',
	'more comments than rows');
check_message($commented, qr/NOTICE:  skipping the lines that start with "#"/,
	'comments draw a notice');
check_message($commented, qr/ERROR: .*line 3/s,
	'a later row that starts with # is not skipped',
	later => "name;n\nx;1\n#y;2\n");
check_message("name,n\n#x,1\n# note\ny,2\n", qr/ERROR: /,
	'no comments are inferred if one could be a row');
check_rows("name,n\n#x,1\ny,2\n", '{"name":"#x","n":1}{"name":"y","n":2}',
	'rows may start with #');
check_rows("# start\nid item price\n4 bolt 2.5\n# note\n9 nut 3.5\n",
	$items, 'comments in a space-delimited file');
check_rows("# start\n1,x\n# note\n7,y\n",
	'{"column_1":1,"column_2":"x"}{"column_1":7,"column_2":"y"}',
	'comments in a file without a header');
check_rows("1\x01x\n7\x01y\n",
	'{"column_1":1,"column_2":"x"}{"column_1":7,"column_2":"y"}',
	'an uncommon delimiter in a file without a header');

my $named = '{"column_1":"Ana","h":170,"w":60}{"column_1":"Bo","h":182,"w":81}';
check_rows(qq{"h","w"\n"Ana",170,60\n"Bo",182,81\n}, $named, 'quoted row names');
check_rows(qq{"h" "w"\n"Ana" 170 60\n"Bo" 182 81\n}, $named, 'row names and spaces');
check_rows("h\tw\nAna\t170\t60\nBo\t182\t81\n", $named, 'unquoted row names');
check_rows("h,w\nAna,170,60\nBo,182,81\n", $named, 'specified row names',
	options => '{"row_names": true}');
check_rows(qq{"x"\n"1",5\n"2",7\n},
	'{"column_1":1,"x":5}{"column_1":2,"x":7}', 'row numbers and one column');
check_rows($_, '{"a":"x","b":1}{"a":"y","b":2}', 'a trailing delimiter adds no column')
  for "a,b\nx,1,\ny,2,\n", "a,b,\nx,1\ny,2\n";
for my $case (
	[ 'repeated labels',    "h\tw\nAna\t170\t60\nAna\t182\t81\n" ],
	[ 'decimal commas',     "item,price\nbolt,2,50\nnut,3,75\n" ],
	[ 'commas in names',    "who,day\nEze, Efe,2024-01-05\nLee, Bo,2024-01-06\n" ],
	[ 'an unnamed last column', "id\tcity\n1\tOslo\t5\n2\tRome\t6\n" ])
{
	check_message($case->[1], qr/ERROR:  row has 3 fields instead of 2/,
		"a file with $case->[0] has no row names");
}

check_message("day\tamount\n2024-01-01\t5\tx\n2024-01-02\t6\ty\n",
	qr/ERROR:  row has 3 fields instead of 2/, 'unquoted dates are not row names');
check_message("a\n\0\n1\n", qr/ERROR:  .*(NUL|0x00)/, 'a lone NUL is not a quote',
	options => '{"format": "text", "header": true}');

done_testing();
