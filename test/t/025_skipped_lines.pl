# Row names, second headers, trailing delimiters, notes and repeated preambles
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node write_file define_table force_workers check_cases compress);
use Test::More;

my $node = start_node('skipped_lines');

# check_cases(), with two text columns by default
sub check_text_cases
{
	my ($with, @cases) = @_;
	return check_cases($node, { columns => 'a text, b text', %$with }, @cases);
}

my $fill = "fill_missing_fields 'true'";

check_text_cases(
	{ columns => "name text OPTIONS (column_name ''), a text, b text", options => "row_names 'true'" },
	[ 'row names', qq{"b","a"\n"x",1,2\n"y",3,\n}, '(x,2,1) (y,,3)' ],
	[ 'a header with the empty name', qq{"","a","b"\n"x",1,2\n}, '(x,1,2)' ],
	[ 'later headers of both forms', qq{a,b\nx,1,2\n"a","b"\ny,3,4\n"",a,b\n}, '(x,1,2) (y,3,4)' ],
	[ 'a later header in another order', "a,b\nx,1,2\nb,a\n", qr/different column order/ ],
	[ 'a file without row names', "a,b\n1,2\n", qr/2 fields instead of 3.*"row_names"/s ]);
like(
	($node->psql('postgres', define_table('/x.csv', 'a text', "row_names 'true', $fill")))[2],
	qr/"row_names" cannot be used with "fill_missing_fields"/, 'row names exclude short rows');
check_text_cases({}, [ 'undeclared row names', "a,b\nx,1,2\n", qr/3 fields instead of 2.*"row_names"/s ]);

check_text_cases(
	{ options => "second_header 'kg,\"m\"'" },
	[ 'a second header', qq{a,b\r\nkg,"m"\r\n1,2\r\na,b\r\nkg,"m"}, '(1,2)' ],
	[ 'a file without one', "a,b\n1,2\nkg,m\n", '(1,2) (kg,m)' ],
	[ 'a second header above trailing delimiters', qq{a,b\nkg,"m"\n1,2,\n}, '(1,2)' ]);
check_text_cases(
	{},
	[ 'empty units', "a,b\nkg,\n1,2\nx,\nkg,\n", '(1,2) (x,)', "second_header 'kg,'" ],
	[ 'a multi-byte delimiter', "a||b\nab||2\nkg||m\n", '(ab,2)', "second_header 'kg||m', delimiter '||'" ],
	[ 'units by position', "x,y\n,m\n1,2\n", '(1,2)', "second_header ',m'", "header 'skip'" ]);

check_text_cases(
	{},
	[ 'a delimiter after the header', "a,b,\n1,2\n3,\n", '(1,2) (3,)' ],
	[ 'a delimiter after each row', "a,b\r\n\r\n1,2,\r\n3,,\r\n", '(1,2) (3,)' ],
	[ 'in a stream', compress("a,b\n" . "1,2,\n" x 3), '(1,2) (1,2) (1,2)' ],
	[ 'after a skipped header', "x,y,\n1,2\n", '(1,2)', "header 'skip'" ],
	[ 'after the rows under a skipped header', "x,y\n1,2,\n", '(1,2)', "header 'skip'" ],
	[ 'not after the footer', "a,b\n1,2,\nTotal,2\n", '(1,2)', "footer 'Total'" ],
	[ 'later headers with and without it', "a,b\n1,2,\na,b\n3,4,\na,b,\n", '(1,2) (3,4)' ],
	[ 'a later header without it', "a,b,\n1,2\na,b\n3,4\na,b,\n", '(1,2) (3,4)' ],
	[ 'after only the first row', "a,b\nx, y,\n1,2\n", qr/3 fields instead of 2.*line 2/s ],
	[ 'after only a later row', "a,b\n1,2\nx, y,\n", qr/3 fields instead of 2.*line 3/s ],
	[ 'a value after it', "a,b\n1,2,\n3,4,5\n", qr/3 fields instead of 2/ ],
	[ 'a value under an empty name', "a,b,\n1,2\n3,4,5\n", qr/2 fields instead of 3.*line 2/s ],
	[ 'text format has none', "a\tb\n1\t2\t\n", qr/3 fields instead of 2/, "format 'text'", "header 'true'" ]);
check_text_cases(
	{ chunk_sizes => [ 4096, 262_144 ] },
	[ 'a value after the sample', "a,b\n" . "1,2,\n" x 20_000 . "3,4,5\n", qr/3 fields.*line 20002/s ],
	[ 'no delimiter after the sample', "a,b\n" . "1,2,\n" x 20_000 . "3,4\n", qr/2 fields.*line 20002/s ]);

check_text_cases(
	{ columns => 'a text, b text, c text', options => "delimiter '||'" },
	[ 'a multi-byte trailing delimiter', "a||b||c\r\n1||x||y||\r\n", '(1,x,y)' ],
	[ 'and short rows', qq{a||b||c\r\n1||x||y\r\n2\r\n"3"||z\r\n}, '(1,x,y) (2,,) (3,z,)', $fill ]);

my $notes = qq{a,b\n1,2\n\n\n"Deals, by stage"\nBy: Dee\n,\n\nExample Ltd};
check_text_cases(
	{},
	[ 'notes', $notes, '(1,2)' ],
	[ 'notes in a stream', compress("$notes\n\n"), '(1,2)' ],
	[ 'notes or short rows', "a,b\n1,2\n\n3\n4\n", qr/could be notes or rows.*line 4/s, $fill ],
	[ 'a footer identifies notes', "a,b\nx\n\ny\n1,2\r\n\r\nnote\r\nz\r\n", '(x,) (y,) (1,2)', "$fill, footer 'note'" ],
	[ 'only notes', "a,b\n\nNo results\n", '' ],
	[ 'no empty line', "a,b\n1,2\nx\n\nnote\n", qr/1 field instead of 2.*line 3/s ],
	[ 'a row after them', "a,b\n1,2\n\nx\n\n3,4\n", qr/1 field instead of 2.*line 4/s ],
	[ 'an unclosed quote after them', qq{a,b\n1,2\n\nx\n"y}, qr/1 field instead of 2.*line 4/s ],
	[ 'rows with another delimiter', "a,b\n1,2\n\n3;4\n", qr/1 field instead of 2.*line 4/s ],
	[ 'rows inside quotes', qq{a,b\n\n"x\n1,2\n3,4"\n}, qr/1 field instead of 2.*line 3/s ],
	[ '100 notes', "a,b\n1,2\n\n" . "x\n" x 100, '(1,2)' ],
	[ '101 lines', "a,b\n1,2\n\n" . "x\n" x 101, qr/1 field instead of 2.*line 4/s ],
	[ 'empty lines are rows', "a,b\n\nx\n", '(,) (x,)', $fill, "keep_blank_rows 'true'" ],
	[ 'a footer above notes', "a,b\n1,2\nTotal,2\n\nnote\n", '(1,2)', "footer 'Total'" ],
	[ 'a comment after a footer', "a,b\n1,2\nTotal,2\n# end\n", '(1,2)', "footer 'Total', comment '#'" ],
	[ 'comments among notes', "a,b\n1,2\n\n# c\nnote\n# d\n", '(1,2)', "comment '#'" ],
	[ 'a comment is no empty line', "a,b\n1,2\n# c\nx\n", qr/1 field instead of 2.*line 4/s, "comment '#'" ],
	[ 'a comment that could be a row', "a,b\n\nx\n#1,2\n", qr/line 3/, "comment '#', strict_comments 'true'" ],
	[ 'and follows a footer', "a,b\nTotal,2\n#1,2\n", qr/line 3/, "footer 'Total', comment '#', strict_comments 'true'" ],
	[ 'a footer among notes', "a,b\nTotal,2\n\nTotal\nnote\n", '(Total,2)', "footer 'Total'" ]);
check_text_cases({ columns => 'a text' }, [ 'one column has no notes', "a\n1\n\nx\n", '(1) (x)' ]);
check_text_cases(
	{ query => 'SELECT count(*) FROM t', settings => force_workers(2), chunk_sizes => [ 16, 1024 ] },
	[ 'notes in a parallel scan', "a,b\n" . "x\n\n1,2\n\n" x 500 . "note\n" x 50, '1000', "$fill, footer 'note'" ]);
check_text_cases(
	{ query => q{SELECT string_agg(line::text, ' ') FROM rownum.rejects('t')} },
	[ 'notes are not rejected', "a,b\n\nx\n1,2\n\nnote\n", '3' ]);

my $titled = "\xEF\xBB\xBFReport,\r\n,\r\nby day\r\na,b\r\n1,2\r\n";
check_text_cases(
	{},
	[ 'a repeated sep= line', "sep=;\na;b\n1;2\n" x 2, '(1,2) (1,2)' ],
	[ 'repeated titles', $titled x 3, '(1,2) (1,2) (1,2)' ],
	[ 'repeated titles in a stream', compress($titled x 2), '(1,2) (1,2)' ],
	[ 'repeated skip_lines', "7,8\na,b\n1,2\n" x 2, '(1,2) (1,2)', "skip_lines '1'" ],
	[ 'a row like the title', "North,\na,b\nNorth,\n1,2\nNorth,\na,b", '(North,) (1,2)' ]);

my $wide_header = join(';', map { "c$_" } 1 .. 66_000) . "\n";
check_text_cases(
	{ chunk_sizes => [262_144] },
	[ 'a header of 66,000 fields', "${wide_header}1;2\n", qr/more than 32768 fields.*line 1/s ],
	[ 'below a title', "title\n$wide_header", qr/more than 32768 fields.*line 2/s ],
	[ 'with quotes', $wide_header =~ s/(c\d+)/"$1"/gr, qr/more than 32768 fields/ ]);
like(
	($node->psql('postgres', "SELECT rownum.attach('w', '" . write_file($wide_header x 2) . "')"))[2],
	qr/more than 32768 fields/, 'also in attach');

my $path = write_file("a,b\nx,1\n\n");
my $ingest = q{SELECT FROM rownum.ingest('target', 't', key => 'a', latest_by => 'b', min_age => '0');
	SELECT string_agg(target::text, ' ' ORDER BY a) FROM target};
$node->safe_psql('postgres', define_table($path, 'a text, b int', "$fill, footer 'y'") . 'CREATE TABLE target (LIKE t)');
is($node->safe_psql('postgres', $ingest), '(x,1)', 'ingest reads up to an empty line');
for my $line ("y\n", "z\n")
{
	append_to_file($path, $line);
	is($node->safe_psql('postgres', $ingest), '(x,1)', 'skips an appended note');
}
append_to_file($path, "w,2\n");
is($node->safe_psql('postgres', $ingest), '(w,2) (x,1) (y,) (z,)', 'and applies the lines once a row follows');

done_testing();
