# The library exports only the symbols that the server looks up by name.  Any
# other could override a symbol of a library that is loaded later.
use strict;
use warnings;

use List::Util qw(uniq);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node);
use Session;
use Test::More;

my @ENTRY_POINTS = qw(_PG_init Pg_magic_func rownum_worker_main);

my $node = start_node('exported_symbols');
my $session = Session->new($node, q{LOAD 'rownum'});
my ($library) = slurp_file('/proc/' . $session->get_pid . '/maps') =~ m{(/\S+/rownum\.so)$}m;
$session->end;

my @sql_functions = map { slurp_file($_) =~ /'MODULE_PATHNAME',\s*'(\w+)'/g } glob 'rownum--*.sql';
my @expected = uniq sort @ENTRY_POINTS, map { ($_, "pg_finfo_$_") } @sql_functions;
my ($symbols) = run_command([ qw(nm --dynamic --defined-only --just-symbols), $library ]);

is(join("\n", sort split /\n/, $symbols), join("\n", @expected), 'only the entry points are exported');

done_testing();
