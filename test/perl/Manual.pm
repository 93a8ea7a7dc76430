# The examples in a page of the manual
package Manual;

use strict;
use warnings;

use Exporter qw(import);
use PostgreSQL::Test::Utils;

our @EXPORT_OK = qw(get_examples);

# Returns the page's fenced blocks of @languages, each as [language, text].
sub get_examples
{
	my ($page, @languages) = @_;
	my $text = slurp_file($page);
	my $language = join '|', @languages;
	my @blocks;
	push @blocks, [ $1, $2 ] while $text =~ /^ *```($language)\n(.*?)^ *```$/gms;
	return @blocks;
}

1;
