# Writes rows to files in random layouts, encodings and compressions, for the property tests
package RandomFile;

use strict;
use warnings;

use Encode            qw(decode encode);
use Exporter          qw(import);
use IO::Compress::Zip qw(:zip_method $ZipError);
use List::Util        qw(any shuffle);
use PostgreSQL::Test::Utils;
use ReaderTest qw(write_file);

our @EXPORT_OK = qw(choose_one draw_boolean draw_chunk_size quote_literal format_options
  format_row format_file store_files);

my %SUFFIXES = (gzip => '.gz', zstd => '.zst', bzip2 => '.bz2', xz => '.xz', lz4 => '.lz4');

sub choose_one { my @choices = @_; return $choices[ rand @choices ]; }
sub draw_boolean { my ($probability) = @_; return rand() < $probability; }
sub draw_chunk_size { return choose_one(1 + int rand 16, 1 + int rand 300, 1 + int rand 9000, 262_144); }

sub quote_literal
{
	my ($text) = @_;
	return "E'" . ($text =~ s/(['\\\x01-\x1F])/sprintf '\\x%02X', ord $1/ger) . "'";
}

sub format_options
{
	my (%values) = @_;
	return join ', ', map { "$_ " . quote_literal($values{$_}) } sort keys %values;
}

# Returns true if $value, written verbatim at $index of its row, would be split or read as a marker or comment.
sub needs_escaping
{
	my ($layout, $value, $index) = @_;
	my ($delimiter, $comment) = @$layout{qw(delimiter comment)};
	return
	     index($value . $delimiter, $delimiter) < length $value
	  || (any { defined && $_ eq $value } @$layout{qw(null default)})
	  || ($index == 0 && defined $comment && index($value, $comment) == 0);
}

sub format_text_field
{
	my ($layout, $value, $index) = @_;
	my %escapes = ("\n" => '\n', "\r" => '\r', "\t" => '\t', '\\' => '\\\\');
	return $value =~ s/(.)/sprintf '\\%03o', ord $1/gser if needs_escaping($layout, $value, $index);
	return $value =~ s/([\n\r\t\\])/$escapes{$1}/gr;
}

sub format_csv_field
{
	my ($layout, $value, $index) = @_;
	my ($quote, $escape) = ($layout->{quote}, $layout->{escape} // $layout->{quote});
	return $value
	  if $quote eq ''
	  || !($layout->{quotes_all} || $value =~ /[\r\n\Q$quote\E]/ || needs_escaping($layout, $value, $index));
	return $quote . ($value =~ s/([\Q$quote$escape\E])/$escape$1/gr) . $quote . ' ' x rand($layout->{pads_quotes} ? 3 : 1);
}

# Returns one record without its newline.  A field is a string, undef for NULL,
# or a reference to a string that is written verbatim.
sub format_row
{
	my ($layout, @fields) = @_;
	my $format_field = ($layout->{format} // '') eq 'text' ? \&format_text_field : \&format_csv_field;
	return join $layout->{delimiter}, map {
		    !defined $fields[$_] ? $layout->{null}
		  : ref $fields[$_]      ? ${ $fields[$_] }
		  : $format_field->($layout, $fields[$_], $_)
	} 0 .. $#fields;
}

sub format_data_row
{
	my ($layout, @fields) = @_;
	pop @fields while $layout->{fill_missing_fields} && !defined $fields[-1] && draw_boolean(0.8);
	return format_row($layout, @fields) . (($layout->{trailing_delimiter} // '') eq 'rows' ? $layout->{delimiter} : '');
}

# Returns the content of a file.  $layout has the table options format, delimiter,
# quote, escape, null, default, comment, strict_comments, skip_lines and
# fill_missing_fields, and:
#   newline             the line terminator
#   quotes_all          quote every string
#   pads_quotes         write spaces after closing quotes
#   trailing_delimiter  'header' or 'rows': the lines that end in a delimiter
#   notes               the one-field lines after the last row and an empty line
# $header is a list of names, or undef.  A row is a list of fields, or a string that is written as a line.
sub format_file
{
	my ($layout, $header, @rows) = @_;
	my @lines = map { ref ? format_data_row($layout, @$_) : $_ } @rows;

	unshift @lines, format_row($layout, @$header) . (($layout->{trailing_delimiter} // '') eq 'header' ? $layout->{delimiter} : '')
	  if $header;
	unshift @lines, generate_ignored_text($layout) for 1 .. $layout->{skip_lines} // 0;
	if (defined $layout->{comment})
	{
		my $skipped_count = $layout->{skip_lines} // 0;
		splice @lines, $skipped_count + rand(@lines - $skipped_count + 1), 0, $layout->{comment} . generate_ignored_text($layout)
		  for 0 .. rand(2 + @lines / 4);
	}
	push @lines, '', map { format_row($layout, $_) } @{ $layout->{notes} } if $layout->{notes};
	return join '', map { $_ . $layout->{newline} } @lines;
}

# Returns part of a line that would change the rows after it if it were tokenized.
sub generate_ignored_text
{
	my ($layout) = @_;
	my @pieces = (('"', $layout->{strict_comments} ? () : $layout->{delimiter}, $layout->{quote} // ()) x 2, '\\x', 'text', 'x' x 70);
	return join '', map { choose_one(@pieces) } 1 .. rand 5;
}

sub compress_bytes
{
	my ($program, $bytes) = @_;
	open my $pipe, '-|', $program, '-c', write_file($bytes) or die "could not run $program: $!";
	my $output = join '', <$pipe>;
	close $pipe or die "$program failed";
	return $output;
}

# Writes $bytes to $path, or compresses them, in one or two frames, and appends the suffix to $path.
sub store_file
{
	my ($path, $bytes) = @_;
	my $program = choose_one(('') x 9, sort keys %SUFFIXES);
	return append_to_file($path, $bytes) unless $program;

	my @frames = draw_boolean(0.3) ? (substr($bytes, 0, rand length $bytes, ''), $bytes) : $bytes;
	return append_to_file($path . $SUFFIXES{$program}, join '', map { compress_bytes($program, $_) } @frames);
}

# The members are stored in random order, and their names give the order of @contents.
sub store_archive
{
	my ($path, @contents) = @_;
	my %members = ('README.md' => "# no data\n", map { ("$_.csv" => $contents[$_]) } 0 .. $#contents);
	my $archive;
	for my $name (shuffle sort keys %members)
	{
		my @options = (Name => $name, Method => choose_one(ZIP_CM_DEFLATE, ZIP_CM_STORE), Stream => choose_one(0, 1));
		($archive ? $archive->newStream(@options) : ($archive = IO::Compress::Zip->new($path, @options)))
		  or die "could not add $name to $path: $ZipError";
		$archive->print($members{$name});
	}
	$archive->close or die "could not write $path: $ZipError";
	return;
}

# Creates $directory with at most ten @contents, and returns the "filename" that reads them in order.
# A file may be compressed or a zip member, and converted to UTF-16 if $encoding is UTF8.
sub store_files
{
	my ($directory, $encoding, @contents) = @_;
	mkdir $directory or die "could not create $directory: $!";
	for my $bytes (@contents)
	{
		$bytes = encode(choose_one('UTF-16LE', 'UTF-16BE'), "\x{FEFF}" . decode('UTF-8', $bytes))
		  if $encoding eq 'UTF8' && draw_boolean(0.2);
	}
	if (draw_boolean(0.1))
	{
		store_archive("$directory/all.zip", @contents);
		return "$directory/all.zip";
	}
	store_file("$directory/$_.csv", $contents[$_]) for 0 .. $#contents;
	return $directory;
}

1;
