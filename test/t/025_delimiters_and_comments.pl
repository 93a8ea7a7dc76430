# Multi-byte delimiters, comment lines, and spaces after a closing quote
use strict;
use warnings;

use FindBin;
use lib "$FindBin::RealBin/../perl";

use ReaderTest qw(start_node write_file define_table force_workers check_cases compress);
use Test::More;

my $node = start_node('delimiters_and_comments');

my $bars    = "delimiter '||'";
my $comment = "comment '#'";
my $strict  = "$comment, strict_comments 'true'";
my $error   = qr/ERROR.*comment line could be a row.*strict_comments.*line 3/s;

check_cases(
	$node, {},
	[ 'overlapping matches', "id||name\n1|||a|\n2||\"b||c\"\n3||\n", '(1,|a|) (2,b||c) (3,)', $bars ],
	[ 'bare delimiters', "id<--->name\n<--->\n1<--->a\n<--->\n", '(1,a)', "delimiter '<--->'" ],
	[ 'a repeated header', "id||name\n1||a\nID||Name\n2||b\n", '(1,a) (2,b)', $bars ],
	[ 'a space after the delimiter', "id|| name\n1|| \"a\"\n", '(1,a)', $bars ],
	[ 'a shared first byte', "id¦name\n1¦£5\n", '(1,£5)', "delimiter '¦'" ],
	[ 'text format', "1||a\\|||\n", qr/3 fields instead of 2/, "$bars, format 'text'" ],
	[ 'an escaped delimiter', "1||a\\||b\n2||\\N\n", '(1,a||b) (2,)', "$bars, format 'text'" ]);

check_cases(
	$node, {},
	[ 'comments', "# id,name\n#,\"\nid,name\n1,#a\n#2,\"b\n3,c\n#", '(1,#a) (3,c)', $comment ],
	[ 'many comments above the header', "#,\n" x 300 . "id;name\n1;a\n", '(1,a)', $comment ],
	[ 'a quoted line', "id,name\n1,\"a\n#b\"\n", "(1,\"a\n#b\")", $comment ],
	[ 'invalid bytes', "#\xE9\nid,name\n#\xE9\n1,a\n", '(1,a)', $comment ],
	[ 'only comments', "#a\n#b\n", '', $comment ],
	[ 'kept blank rows', "#\n1,a\n#\n\n", '(1,a) (,)', "$comment, header 'false', keep_blank_rows 'true'" ],
	[ 'a header to skip', "#\nx\ty\n#\\\n1\ta\n#\\.\r\n", '(1,a)', "$comment, format 'text', header 'skip'" ],
	[ 'a comment after the footer', "id,name\n1,a\nTotal,1\n#\n", '(1,a)', "$comment, footer 'Total'" ]);
check_cases(
	$node, { columns => 'name text' },
	[ 'one column', "name\nabcd\n# skipped\n\"#b\"\n", '(abcd) (#b)', $comment ]);
check_cases(
	$node, { columns => 'id int, _line bigint' },
	[ 'line numbers', "#\nid,name\n#\n1,a\n", '(1,4)', $comment ]);

check_cases(
	$node, { columns => 'code text, name text' },
	[ 'strict comments', "#a,b\ncode,name\n#a\n#a,b,c\nx,y\n", '(x,y)', $strict ],
	[ 'a possible row', "code,name\nx,y\n#f00,red\n", $error, $strict ],
	[ 'a possible multi-line row', "code,name\nx,y\n#f00,\"a\nb\"\n", $error, $strict ],
	[ 'a possible first row', "#\n#\n#f00,red\nx,y\n", $error, "$strict, header 'false'" ],
	[ 'a possible header', "#\n#\n#code,name\nx,y\n", $error, "$strict, header 'skip'" ]);

check_cases(
	$node, {},
	[ 'spaces after a quote', "\"id\" ,name\n\"1\"  ,\"a \"\"\" \r\n2,\"\" ", '(1,"a """) (2,"")' ],
	[ 'spaces before a delimiter with spaces', "id | name\n\"1\"   | a\n", '(1,a)', "delimiter ' | '" ],
	[ 'text after the spaces', "id,name\n1,\"a\" b\n", qr/text follows the closing quote.*line 2/s ]);

for (
	[ 'a quote in the delimiter', qr/cannot contain the quote/, q{delimiter '","'} ],
	[ 'an escape in the delimiter', qr/cannot contain the escape/, "$bars, escape '|'" ],
	[ 'a newline in the delimiter', qr/cannot contain a newline/, "delimiter E'|\\n'" ],
	[ 'a delimiter in the null marker', qr/cannot contain the delimiter/, "$bars, null 'a||'" ],
	[ 'an empty comment', qr/1 to 16 bytes/, "comment ''" ],
	[ 'a quote in the comment', qr/cannot contain the quote/, q{comment '"'} ],
	[ 'the delimiter as the comment', qr/prefix of each other/, "$bars, comment '|'" ],
	[ 'strict_comments alone', qr/requires option "comment"/, "strict_comments 'true'" ])
{
	my ($name, $expected, $options) = @$_;
	my (undef, undef, $message) =
	  $node->psql('postgres', define_table('/unread.csv', 'id int', $options));

	like($message, $expected, "rejects $name");
}

my $text = "id~|~name\n" . join '', map { "$_~|~\"~|~\n//\" \n//~|~\"\n" } 1 .. 3000;
for my $file ([ plain => $text ], [ compressed => compress($text) ])
{
	is( $node->safe_psql(
			'postgres',
			'BEGIN;'
			  . define_table(write_file($file->[1]), 'id int, name text, _line bigint',
				"delimiter '~|~', comment '//'")
			  . force_workers(2)
			  . q{SET rownum.chunk_size = 101;
				SELECT count(*), sum(id) FROM t WHERE name = E'~|~\n//' AND _line = 3 * id - 1}),
		'3000|4501500',
		"workers read a $file->[0] file");
}

done_testing();
