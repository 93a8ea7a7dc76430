# Which files ingest() applies, and what it says of the others
use strict;
use warnings;

use Cwd                qw(abs_path);
use IO::Compress::Gzip qw(gzip);
use PostgreSQL::Test::Utils;
use ReaderTest qw(start_node);
use Session;
use Test::More;

my $node = start_node('ingest_files');
my $session = Session->new($node);
my $header = "at,v,id\n";
my $directory;

sub run_sql { my ($sql) = @_; return $session->run($sql) =~ s{\Q$directory/\E}{}gr; }
sub alter_inbox { my ($clause) = @_; return $node->safe_psql('postgres', "ALTER FOREIGN TABLE inbox $clause"); }
sub get_rows { return run_sql(q{SELECT string_agg(id || '=' || v, ' ' ORDER BY id) FROM t}); }
sub remove_files { my @names = @_; return unlink map { "$directory/$_" } @names; }
sub append_file { my ($name, $content) = @_; return append_to_file("$directory/$name", $content); }
sub set_age { my ($name, $seconds) = @_; return utime time, time - $seconds, "$directory/$name"; }
sub compress { my ($text) = @_; gzip(\$text => \my $bytes); return $bytes; }

sub replace_file
{
	my ($name, $content, $age_seconds) = @_;
	remove_files($name);
	append_file($name, $content);
	set_age($name, $age_seconds) if $age_seconds;
	return;
}

sub reset_tables
{
	my @arguments = @_;
	my %with = (columns => '', options => '', @arguments);
	$directory = abs_path(PostgreSQL::Test::Utils::tempdir);
	return $node->safe_psql(
		'postgres', "DROP TABLE IF EXISTS t; DROP FOREIGN TABLE IF EXISTS inbox;
		CREATE FOREIGN TABLE inbox (at date, v text, id int $with{columns})
			SERVER rownum OPTIONS (filename '$directory' $with{options});
		CREATE TABLE t (LIKE inbox)");
}

# Returns any messages, then each applied file with the number of rows read.
sub run_ingest
{
	my ($latest_by, $min_age) = @_;
	return run_sql(
		sprintf q{SELECT string_agg(file || ':' || read, ' ') FROM rownum.ingest('t', 'inbox', 'id', %s, min_age => '%s')},
		$latest_by ? "'$latest_by'" : 'NULL', $min_age // 0);
}

subtest 'redelivery and input order' => sub {
	reset_tables();
	replace_file("$_->[0].csv", "${header}2024-01-01,$_->[1],1\n") for [ 1, 'free' ], [ 2, 'pro' ], [ 3, 'free' ];
	like(run_ingest('at'), qr/^NOTICE: .*redelivered file "3.csv".*\n1.csv:1 2.csv:1\z/s, 'a redelivery is skipped');
	is(run_ingest('at'), '', 'with only one notice');
	run_sql(q{SELECT rownum.forget('t')});
	is(run_ingest(), '1.csv:1 2.csv:1 3.csv:1', 'it is applied where input order decides');
	is(get_rows(), '1=free', 'and is the latest');

	remove_files('1.csv', '2.csv', '3.csv');
	replace_file('10.csv', "${header}2024-01-01,ten,1\n");
	like(run_ingest(), qr/^ERROR: .*file_order/s, 'removed files make the order ambiguous too');
	alter_inbox(q{OPTIONS (ADD file_order 'natural')});
	is(run_ingest(), '10.csv:1', 'file_order settles that');

	replace_file('11.csv', "${header}2024-01-01,eleven,1\n");
	replace_file('12.csv', "${header}2024-01-01,twelve,1\n", 7200);
	is(run_ingest(undef, '1 hour'), '', 'a file under min_age defers later ones');
	set_age('11.csv', 7200);
	set_age('10.csv', 0);
	is(run_ingest(undef, '1 hour'), '11.csv:1 12.csv:1', 'an applied file that was touched does not');
};

subtest 'position in a rewritten file' => sub {
	reset_tables(columns => ', _file text, _line bigint');
	replace_file('a.csv', $header . join '', map { ",old,$_\n" } 1 .. 4);
	run_ingest('_file, _line');
	replace_file('a.csv', "$header,rewritten,3\n");
	run_ingest('_file, _line');
	append_file('a.csv', ",appended,4\n");
	is(run_ingest('_file, _line'), 'a.csv:1', 'it resumes');
	is(get_rows(), '1=old 2=old 3=rewritten 4=appended', 'its rows supersede later lines of the earlier content');
	alter_inbox(q{OPTIONS (ADD file_order 'modified')});
	like(run_ingest('_file, _line'), qr/^ERROR: .*latest_by/s, 'a stored path has no mtime');
};

subtest 'resuming a stream' => sub {
	reset_tables(options => q{, encoding 'LATIN1'});
	replace_file('a.csv', "${header}2024-01-01,\x80,1\n");
	replace_file('b.csv.gz', compress("${header}2024-01-01,\x80,2\n"));
	run_ingest('at');
	append_file('a.csv', "2024-01-01,three,3\n");
	append_file('b.csv.gz', compress("2024-01-01,four,4\n"));
	is(run_ingest('at'), 'a.csv:1 b.csv.gz:1', 'transcoded and compressed files resume');
	alter_inbox(q{OPTIONS (SET encoding 'WIN1252')});
	append_file('a.csv', "2024-01-01,five,5\n");
	is(run_ingest('at'), 'a.csv:3', 'offsets from another encoding are not used');
};

subtest 'no final newline' => sub {
	reset_tables();
	replace_file('1.csv', "${header}2024-01-01,one,1\n");
	replace_file('2.csv', "${header}2024-01-01,two,2\n2024-01-01,long,12", 3000);
	like(run_ingest('at'), qr/incomplete file "2.csv".*an hour.*\n1.csv:1\z/s, 'an unusual file waits for an hour');
	set_age('2.csv', 4000);
	is(run_ingest('at'), '2.csv:2', 'and no longer');
	replace_file('3.csv', "${header}2024-01-01,three,3", 10);
	is(run_ingest('at'), '3.csv:1', 'the next one waits for 5 seconds');

	append_file('3.csv', "\n");
	is(run_ingest('at'), '3.csv:1', 'a row that only gains its newline was complete');
	append_file('2.csv', "345\n");
	like(run_ingest('at'), qr/^WARNING: .*"2.csv".* \(id\)=\(12\)\n.*Line 3 .*\n2.csv:1\z/s, 'a truncated row is named');
	is(get_rows(), '1=one 2=two 3=three 12=long 12345=long', 'the complete row is applied');
	replace_file('4.csv', "${header}2024-01-01,four,4", 10);
	like(run_ingest('at'), qr/"4.csv".*an hour/s, 'completed files count as ending in a newline');
};

subtest 'a gzip member after an unterminated row' => sub {
	reset_tables();
	replace_file("$_.csv.gz", compress("${header}2024-01-01,a,$_"), 10) for 1, 2;
	run_ingest('at');
	append_file('1.csv.gz', compress("\n2024-01-01,b,3\n"));
	is(run_ingest('at'), '1.csv.gz:2', 'no warning if the member starts with a newline');
	append_file('2.csv.gz', compress("5\n"));
	like(run_ingest('at'), qr/^WARNING: .* \(id\)=\(2\)\n.*\n2.csv.gz:1\z/s, 'a warning if it continues the row');
};

subtest 'rejected rows' => sub {
	reset_tables(options => q{, on_error 'ignore'});
	replace_file('0.csv', $header);
	replace_file('1.csv', "${header}2024-01-31,iso,1\n01/02/2024,dmy,2\n");
	like(run_ingest('at'), qr/^0.csv:0 1.csv:1\z/m, 'files with no row or some accepted rows are applied');
	append_file('1.csv', "03/02/2024,dmy,3\n");
	like(run_ingest('at'), qr/^1.csv:0\z/m, 'rows from before a resume count as accepted');
	run_sql('SET quote_all_identifiers = on');
	is(run_ingest('at'), '', 'a session setting is no change to the foreign table');
	run_sql('RESET quote_all_identifiers');
	replace_file('2.csv', "${header}04/02/2024,dmy,4\n");
	like(run_ingest('at'), qr/^ERROR:  all rows of file "2.csv"/m, 'a file of only rejected rows is an error');

	remove_files('2.csv');
	rename "$directory/1.csv", "$directory/copy.csv" or die "could not rename 1.csv: $!";
	like(run_ingest('at'), qr/redelivered file "copy.csv"/, 'a copy is skipped');
	alter_inbox(q{OPTIONS (ADD date_order 'dmy')});
	is(run_ingest('at'), 'copy.csv:3', 'until the options change');
	alter_inbox(q{OPTIONS (SET date_order 'mdy')});
	is(run_ingest('at'), '', 'a file with no rejected row is not applied again');
};

subtest 'new fields' => sub {
	reset_tables();
	run_sql('ALTER TABLE t ADD known text, ADD "fullName" varchar(20)');
	is(run_ingest('at'), '', 'a call with no file sets no baseline');
	replace_file('1.csv', "at,v,id,known\n2024-01-01,a,1,x\n");
	is(run_ingest('at'), '1.csv:1', 'the first file does');
	replace_file('2.csv', "at,v,id,KNOWN,other\n2024-01-02,b,1,x,x\n");
	is(run_ingest('at'), '2.csv:1', 'a known field, and one with no target column, may go unread');
	replace_file('3.csv', "at,v,id,fullname\n2024-01-03,c,1,Ana\n");
	my $error = run_ingest('at');
	like($error, qr/^ERROR:  file "3.csv" has new field "fullname"/, 'one with a target column may not');
	run_sql($error =~ /Run (ALTER .*)\./);
	is(run_ingest('at') . run_sql('SELECT "fullName" FROM t'), '3.csv:1Ana', 'the hinted statement works');
};

subtest 'legacy rows' => sub {
	reset_tables(columns => q{, gone text OPTIONS (optional 'true')});
	run_sql('ALTER TABLE t ADD known text, ADD added text');
	replace_file("$_->[0].csv", "at,v,id,known,gone\n2024-01-01,$_->[1],1,x,x\n") for [ 1, 'free' ], [ 3, 'free' ];
	replace_file('2.csv', "${header}2024-01-01,pro,1\n");
	run_ingest('at');

	# What 0.1.0 has after it applied 1.csv and 2.csv, and skipped 3.csv
	my ($log, $paths, $summary) = split /\|/, run_sql('SELECT files, sightings, summary FROM rownum.ingest_records');
	$node->safe_psql(
		'postgres', "UPDATE $log SET definition = NULL; DELETE FROM $summary;
		UPDATE $paths SET content = NULL, status = gen_random_uuid()");

	alter_inbox('ALTER gone OPTIONS (DROP optional)');
	set_age("$_.csv", 0) for 1 .. 3;
	is(run_ingest(), '', 'nothing is applied again, and a header that does not fit is no error');
	replace_file('4.csv', slurp_file("$directory/1.csv"));
	is(run_ingest(), '4.csv:1', 'a new copy is applied');
	append_file('1.csv', "2024-01-01,two,2,x,x\n");
	is(run_ingest('at'), '1.csv:2', 'a grown file is read whole');
	append_file('1.csv', "2024-01-01,three,3,x,x\n");
	is(run_ingest('at'), '1.csv:1', 'but only once');
	replace_file('5.csv', "at,v,id,gone,added\n2024-01-01,five,5,x,x\n");
	like(run_ingest('at'), qr/new field "added"/, 'the first call set the baseline');
};

subtest 'cost of a call' => sub {
	my $rows_read = q{SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
		WHERE relnamespace = 'rownum'::regnamespace AND relname ~ '^t_'};
	my $file_count = 500;

	reset_tables();
	replace_file('0000.csv', $header);
	run_ingest();
	run_sql('VACUUM ANALYZE');
	replace_file(sprintf('%04d.csv', $_), "$header,,$_\n") for 1 .. $file_count;
	my $call = "BEGIN; DO \$\$BEGIN PERFORM rownum.ingest('t', 'inbox', 'id'); END\$\$; $rows_read; COMMIT";
	cmp_ok($node->safe_psql('postgres', $call), '<', 5 * $file_count, 'a backlog reads a few state rows for each file');
	unlink glob "$directory/*";
	replace_file('9999.csv', "$header,,1\n");
	cmp_ok($node->safe_psql('postgres', $call), '<', 10, 'one new file reads a few in all');
};

done_testing();
