/*
 * test_csv.c
 *	  Tests each usable kernel, or the one named, and prints TAP.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fdw/format/csv/tokenizer/kernels.h"
#include "test/unit/reference.h"

#define lengthof(array) (sizeof(array) / sizeof((array)[0]))
#define PICK(array) ((array)[random_below(lengthof(array))])

#define RANDOM_SAMPLES 5000
#define MAX_SAMPLE_SIZE (4 * CSV_UTF8_STRIDE)

#define DIALECT(delimiter, quote, escape, spaced, comment)                    \
	{delimiter,			  quote,  escape, spaced, sizeof(delimiter) - 2,      \
	 sizeof(comment) - 1, comment}

static const CsvDialect standard = DIALECT(",", '"', '"', false, "");
static const CsvDialect backslash = DIALECT(",", '"', '\\', false, "");
static const CsvDialect spaced = DIALECT(",", '"', '"', true, "");
static const CsvDialect unusual = DIALECT("\t", '\'', '"', true, "");
static const CsvDialect text_format = DIALECT("\t", '\0', '\\', false, "");
static const CsvDialect double_bar = DIALECT("||", '"', '"', false, "");
static const CsvDialect commented = DIALECT(",", '"', '"', false, "#");
static const CsvDialect extended_text = DIALECT("||", '\0', '\\', false, "#");

static const struct
{
	const char *name;
	const CsvDialect *dialect;
	const char *text;
	const char *transcript;
} examples[] = {
	{"plain fields", &standard, "a,b\n1,\n", "1:<a><b> 2:<1><> "},
	{"no final newline", &standard, "a\nb,", "1:<a> 2:<b><> "},
	{"every newline", &standard, "a\r\nb\rc\n\r\rd\r",
	 "1:<a> 2:<b> 3:<c> 4:<> 5:<> 6:<d> "},
	{"quoted newlines", &standard, "\"a\r\n,\r\"\r\nb", "1:{a\r\n,\r} 4:<b> "},
	{"doubled quotes", &standard, "\"\",\"\"\"\",\"a\"\"b\"",
	 "1:{}{\"}{a\"b} "},
	{"stray quotes", &standard, "3\" a,b\"\"\n \"c,\"d\"",
	 "1:<3\" a><b\"\"> 2:< \"c>{d} "},
	{"unclosed quote", &standard, "a\n\"b\nc\n", "1:<a> !unclosed@2"},
	{"text after a quote", &standard, "a\n\"b\" x,c\n", "1:<a> !quote@2"},
	{"spaces after a quote", &standard, "\"a \"  ,\"\" \r\n\"b\" ",
	 "1:{a }{} 2:{b} "},
	{"a quote after those spaces", &standard, "\"a\" \"b\"", "!quote@1"},
	{"overlapping delimiters", &double_bar, "a|||b||||\"c||\"||d|\n|",
	 "1:<a><|b><>{c||}<d|> 2:<|> "},
	{"a partial delimiter after a quote", &double_bar, "\"a\"|b", "!quote@1"},
	{"comments", &commented, "#,\"\r\na,#\n\"\n#\"\n#",
	 "1:(#,\") 2:<a><#> 3:{\n#} 5:(#) "},
	{"extended text format", &extended_text, "#\\\na\\|||b\\\n#||\n",
	 "1:(#\\) 2:<a\\|><b\\\n#><> "},
	{"escapes", &backslash, "\"a\\\"b\\\\\",\"\\n\",c\\\\",
	 "1:{a\"b\\}{\\n}<c\\\\> "},
	{"doubling with an escape", &backslash, "\"a\"\"b\"", "!quote@1"},
	{"spaces after delimiters", &spaced, " a, \"b,c\",  d,e, ",
	 "1:< a>{b,c}< d><e><> "},
	{"text format", &text_format, "\"a\\\tb\t\\\\\n\\\n\\\r\n\\",
	 "1:<\"a\\\tb><\\\\> 2:<\\\n\\\r> 4:<\\> "},
	{"UTF-8", &standard, "é,€\n😀", "1:<é><€> 2:<😀> "},
	{"Latin-1", &standard, "a\ncaf\xE9\nb", "1:<a> !byte@2"},
	{"truncated character", &standard, "a\n\xE2\x82", "1:<a> !byte@2"},
};

static int tests_run;
static int tests_failed;
static uint64_t random_state;

static void
report_result(bool passed, const char *subject, const char *name)
{
	tests_failed += !passed;
	printf("%s %d - %s: %s\n", passed ? "ok" : "not ok", ++tests_run, subject,
		   name);
}

static uint32_t
random_below(uint32_t bound)
{
	random_state = random_state * UINT64_C(6364136223846793005) + 1;
	return (uint32_t) (random_state >> 33) % bound;
}

static void
print_escaped(const char *label, const char *text, size_t length)
{
	printf("# %s: ", label);
	for (size_t i = 0; i < length; i++)
		printf(text[i] >= ' ' && text[i] <= '~' ? "%c" : "\\x%02X",
			   (uint8_t) text[i]);
	printf("\n");
}

/* Compares "actual" with "expected", and frees "actual". */
static bool
check_transcript(const TestInput *input, char *actual, const char *expected)
{
	bool equal = strcmp(actual, expected) == 0;

	if (!equal)
	{
		print_escaped("text", input->data, input->length);
		print_escaped("actual", actual, strlen(actual));
		print_escaped("expected", expected, strlen(expected));
	}
	free(actual);
	return equal;
}

static void
test_examples(const CsvKernel *kernel)
{
	for (size_t i = 0; i < lengthof(examples); i++)
	{
		const char *expected = examples[i].transcript;
		TestInput input = {*examples[i].dialect, examples[i].text,
						   strlen(examples[i].text)};
		bool passed =
			check_transcript(&input, transcribe_naively(&input), expected);

		for (uint32_t size = 1; passed && size <= input.length; size++)
			passed = check_transcript(
				&input, transcribe(&input, kernel, size, 0), expected);
		report_result(passed, kernel->name, examples[i].name);
	}
}

static bool
agrees_with_naive(const TestInput *input, const CsvKernel *kernel,
				  uint32_t chunk_size, uint32_t overhang)
{
	char *expected = transcribe_naively(input);
	bool passed = check_transcript(
		input, transcribe(input, kernel, chunk_size, overhang), expected);

	free(expected);
	return passed;
}

/*
 * Tests all combinations of UTF-8's boundary bytes at the offsets around
 * "boundary".  "after" bytes of ASCII follow them.
 */
static bool
agrees_on_utf8_edges(const CsvKernel *kernel, int boundary, int after)
{
	static const uint8_t firsts[] = {0x00, 0x7F, 0x80, 0xBF, 0xC0, 0xC1, 0xC2,
									 0xDF, 0xE0, 0xE1, 0xEC, 0xED, 0xEE, 0xEF,
									 0xF0, 0xF1, 0xF3, 0xF4, 0xF5, 0xFF};
	static const uint8_t seconds[] = {'a',	0x80, 0x8F, 0x90,
									  0x9F, 0xA0, 0xBF, 0xC2};
	static const char *const rests[] = {
		"", "a", "\x80", "\xBF\x61", "\x80\xBF", "\x80\x80\x80"};
	char data[MAX_SAMPLE_SIZE];
	bool passed = true;

	memset(data, 'a', sizeof(data));
	for (int at = boundary - 5; at <= boundary + 3; at++)
	{
		for (size_t a = 0; a < lengthof(firsts); a++)
			for (size_t b = 0; b < lengthof(seconds); b++)
				for (size_t c = 0; passed && c < lengthof(rests); c++)
				{
					int length = sprintf(data + at, "%c%c%s", firsts[a],
										 seconds[b], rests[c]);
					TestInput input = {standard, data, at + length + after};

					memset(data + at + length, 'a', after);
					passed =
						agrees_with_naive(&input, kernel, input.length, 0);
				}
		data[at] = 'a';
	}
	return passed;
}

static void
test_utf8_edges(const CsvKernel *kernel)
{
	report_result(agrees_on_utf8_edges(kernel, CSV_BLOCK_SIZE, 0),
				  kernel->name, "UTF-8 boundary bytes at the end");
	report_result(agrees_on_utf8_edges(kernel, 5, CSV_UTF8_STRIDE),
				  kernel->name, "UTF-8 boundary bytes at the start");
	report_result(agrees_on_utf8_edges(kernel, CSV_UTF8_STRIDE,
									   CSV_UTF8_STRIDE + CSV_BLOCK_SIZE),
				  kernel->name, "UTF-8 boundary bytes between strides");
}

static char *
add_field(char *out, const CsvDialect *dialect, bool quoted)
{
	static const char *const fragments[] = {"a", "1234567", " ",
											"é", "€",		"😀"};
	const char specials[] = {dialect->quote, dialect->escape,
							 dialect->delimiter[0], '\n', '\r'};

	if (quoted)
		*out++ = dialect->quote;
	for (uint32_t n = random_below(random_below(8) ? 4 : 30); n > 0; n--)
	{
		char special = PICK(specials);

		if (!quoted || random_below(2))
		{
			out = stpcpy(out, PICK(fragments));
			continue;
		}
		if (special == dialect->quote || special == dialect->escape)
			*out++ = dialect->escape;
		*out++ = special;
	}
	if (quoted)
		*out++ = dialect->quote;
	return out;
}

/* Well-formed CSV, in which some bytes may then be changed */
static TestInput
generate_input(char *data)
{
	static const char *const newlines[] = {"\n", "\r\n", "\r"};
	static const char corruptions[] = "\"\"\"''\\\\,\t \r\n\x80\xE2";
	const CsvDialect dialects[] = {standard, backslash, spaced, unusual};
	TestInput input = {PICK(dialects), data, 0};
	uint32_t size = 1 + random_below(MAX_SAMPLE_SIZE / 2);
	uint32_t quoting = random_below(5);
	char *out = data;

	while (out < data + size)
	{
		out = add_field(out, &input.dialect, random_below(4) < quoting);
		if (random_below(3) == 0)
			out = stpcpy(out, PICK(newlines));
		else
		{
			out = stpcpy(out, input.dialect.delimiter);
			if (input.dialect.spaced && random_below(2))
				*out++ = ' ';
		}
	}
	input.length = random_below(4) ? (uint32_t) (out - data) : size;
	for (uint32_t n = random_below(2) * random_below(8); n > 0; n--)
		data[random_below(input.length)] = PICK(corruptions);
	return input;
}

static bool
are_indexes_equal(const CsvIndex *a, const CsvIndex *b)
{
	size_t edges = (a->nfields + 1) * sizeof(uint32_t);
	size_t records = (a->nrecords + 1) * sizeof(CsvRecord);

	return a->stop == b->stop && a->nfields == b->nfields &&
		   a->nrecords == b->nrecords && a->invalid_byte == b->invalid_byte &&
		   a->text_after_quote == b->text_after_quote &&
		   memcmp(a->edges, b->edges, edges) == 0 &&
		   memcmp(a->records, b->records, records) == 0;
}

/* Unlike a transcript, this goes on past errors. */
static bool
agrees_with_portable(const CsvDialect *dialect, CsvText text,
					 const CsvKernel *kernel)
{
	Tokenized actual = tokenize_copy(kernel, dialect, text);
	Tokenized expected = tokenize_copy(&csv_kernel_portable, dialect, text);
	bool passed = are_indexes_equal(&actual.index, &expected.index);

	if (!passed)
		print_escaped("text", text.data, text.length);
	free_tokenized(&actual);
	free_tokenized(&expected);
	return passed;
}

/* Every two bytes from 7F up, and what may complete them */
static void
test_byte_pairs(const CsvKernel *kernel)
{
	char data[CSV_UTF8_STRIDE + 2 * CSV_BLOCK_SIZE];
	CsvText text = {data, sizeof(data), sizeof(data), true};
	bool passed = true;

	memset(data, 'a', sizeof(data));
	for (int first = 0x7F; first <= 0xFF; first++)
		for (int second = 0x7F; passed && second <= 0xFF; second++)
		{
			data[CSV_BLOCK_SIZE] = (char) first;
			data[CSV_BLOCK_SIZE + 1] = (char) second;
			data[CSV_BLOCK_SIZE + 2] = first >= 0xE0 ? '\x80' : 'a';
			data[CSV_BLOCK_SIZE + 3] = first >= 0xF0 ? '\x80' : 'a';
			passed = agrees_with_portable(&standard, text, kernel);
		}
	report_result(passed, kernel->name,
				  "pairs of bytes match the portable kernel");
}

static void
test_random_samples(const CsvKernel *kernel)
{
	char data[MAX_SAMPLE_SIZE];
	bool whole = true;
	bool split = true;
	bool portable = true;

	random_state = 1;
	for (int i = 0; i < RANDOM_SAMPLES; i++)
	{
		TestInput input = generate_input(data);
		uint32_t chunk_size = 1 + random_below(200);
		CsvText text = {input.data, input.length,
						1 + random_below(input.length), random_below(2)};

		whole = whole && agrees_with_naive(&input, kernel, input.length, 0);
		split = split && agrees_with_naive(&input, kernel, chunk_size,
										   random_below(70));
		portable =
			portable && agrees_with_portable(&input.dialect, text, kernel);
	}
	report_result(whole, kernel->name, "random texts match the naive parser");
	report_result(split, kernel->name,
				  "random texts in chunks match the naive parser");
	if (kernel != &csv_kernel_portable)
		report_result(portable, kernel->name,
					  "random texts match the portable kernel");
}

/* Runs of backslashes of every parity, across the boundaries of blocks */
static void
test_random_text_format(const CsvKernel *kernel)
{
	char data[MAX_SAMPLE_SIZE];
	bool passed = true;

	random_state = 1;
	for (int i = 0; passed && i < RANDOM_SAMPLES; i++)
	{
		static const char others[] = {'a', '"', '\t', '\n', '\r'};
		TestInput input = {text_format, data,
						   1 + random_below(CSV_UTF8_STRIDE)};
		uint32_t backslash_odds = 1 << random_below(7);

		for (uint32_t at = 0; at < input.length; at++)
			data[at] = random_below(backslash_odds + 1) ? '\\' : PICK(others);
		passed = agrees_with_naive(&input, kernel, input.length, 0) &&
				 agrees_with_naive(&input, kernel, 1 + random_below(200),
								   random_below(70));
	}
	report_result(passed, kernel->name,
				  "random text format matches the naive parser");
}

/* Concatenates random tokens of "dialect", and returns the length. */
static uint32_t
generate_token_sequence(char *data, const CsvDialect *dialect)
{
	const char quote[] = {dialect->quote, '\0'};
	const char escape[] = {dialect->escape, '\0'};
	const char *const tokens[] = {dialect->delimiter,
								  dialect->delimiter,
								  dialect->comment,
								  "\n",
								  "\n",
								  "\r\n",
								  "\r",
								  "a",
								  " ",
								  "|",
								  "/",
								  "£",
								  escape};
	uint32_t size = 1 + random_below(CSV_UTF8_STRIDE);
	char *out = data;

	while (out < data + size)
	{
		bool quoted = random_below(8) == 0;

		if (random_below(8) == 0)
			out +=
				sprintf(out, "\n%s%s%s", dialect->comment, dialect->delimiter,
						dialect->comment_length > 0 ? quote : "");
		if (quoted)
			out += sprintf(out, "%s%s", dialect->delimiter, quote);
		for (uint32_t n = random_below(random_below(16) ? 6 : 50); n > 0; n--)
			out = stpcpy(out, tokens[random_below(lengthof(tokens) - quoted)]);
		if (quoted)
			out += sprintf(out, "%s%*s%s", quote, (int) random_below(3), "",
						   random_below(2) ? dialect->delimiter : "\n");
	}
	return out - data;
}

static void
test_extended_dialects(const CsvKernel *kernel)
{
	const CsvDialect dialects[] = {
		double_bar,
		commented,
		extended_text,
		DIALECT("|a|", '"', '\\', true, "//"),
		DIALECT(" | ", '"', '"', false, "#"),
		DIALECT(" ", '"', '"', false, ""),
		DIALECT("¦", '"', '"', false, "£"),
		DIALECT("|||", '\0', '\0', false, "//"),
		DIALECT("||||||||||||||||", '"', '"', false, "////////////////"),
	};
	char data[MAX_SAMPLE_SIZE];
	bool passed = true;

	random_state = 1;
	for (int i = 0; passed && i < 2 * RANDOM_SAMPLES; i++)
	{
		TestInput input = {PICK(dialects), data, 0};

		input.length = generate_token_sequence(data, &input.dialect);
		passed = agrees_with_naive(&input, kernel, input.length, 0) &&
				 agrees_with_naive(&input, kernel, 1 + random_below(200),
								   random_below(70));
	}
	report_result(passed, kernel->name,
				  "multi-byte delimiters and comments match the naive parser");
}

static void
test_nul_without_quoting(const CsvKernel *kernel)
{
	TestInput input = {DIALECT(",", '\0', '\0', false, ""), "\0a\n", 3};
	bool passed =
		check_transcript(&input, transcribe_naively(&input), "!byte@1") &&
		agrees_with_naive(&input, kernel, input.length, 0);

	report_result(passed, kernel->name,
				  "a NUL is invalid, and opens no quote");
}

static void
test_end_marker(const CsvKernel *kernel)
{
	static const char data[] = "\\\\.\na\\\n\\.\n\\.\r\n\nb\n";
	TestInput input = {text_format, data, strlen(data)};
	bool passed = true;

	for (uint32_t size = 1; passed && size <= input.length; size++)
		passed = check_transcript(&input, transcribe(&input, kernel, size, 0),
								  "1:<\\\\.> 2:<a\\\n\\.> ");
	report_result(passed, kernel->name, "the end-of-data marker");
}

/* Texts that fill an index to its capacity */
static void
test_limits(const CsvKernel *kernel)
{
	static char data[4 * CSV_MAX_FIELDS];
	TestInput input = {standard, data, sizeof(data)};

	memset(data, '\n', sizeof(data));
	report_result(agrees_with_naive(&input, kernel, 1000, 1000), kernel->name,
				  "only newlines");
	memset(data, ',', sizeof(data));
	report_result(check_transcript(&input,
								   transcribe(&input, kernel, 1, sizeof(data)),
								   "!fields@1"),
				  kernel->name, "too many fields");
	input.length = CSV_MAX_FIELDS - 1;
	report_result(agrees_with_naive(&input, kernel, 1, sizeof(data)),
				  kernel->name, "maximum field count");
}

static void
test_guesses(void)
{
	static const struct
	{
		const char *name;
		const char *text;
		const char *rest;
	} guesses[] = {
		{"after a newline", "a,b\nc,d\n", "c,d\n"},
		{"after a CRLF", "\r\nc,d\n", "c,d\n"},
		{"before quoted fields", "a\n\"c\",\"\"\n", "\"c\",\"\"\n"},
		{"inside a quoted field", "a\nb \"\"c\"\"\nd\",e\nf\n", "f\n"},
		{"no newline", "a,b", ""},
	};

	for (size_t i = 0; i < lengthof(guesses); i++)
	{
		const char *text = guesses[i].text;
		uint32_t start = csv_guess_start(&standard, text, strlen(text));

		report_result(strcmp(text + start, guesses[i].rest) == 0, "guess",
					  guesses[i].name);
	}
}

static void
test_records(void)
{
	static const char data[] = "\r\n \t\n,,\r\n\"\"\n, \n a\n\"\r\r\n\nb\"";
	static const bool blank[] = {true, true, true, false, false, false, false};
	CsvText text = {data, strlen(data), strlen(data), true};
	Tokenized all = tokenize_copy(csv_select_kernel(), &standard, text);
	bool passed = all.index.nrecords == lengthof(blank);

	for (uint32_t i = 0; passed && i < lengthof(blank); i++)
		passed = csv_is_blank(&all.index, i) == blank[i];
	report_result(passed, "records", "blank records");
	report_result(csv_get_line_at(&all.index, 6, strchr(data, 'b') - data) ==
					  9,
				  "records", "the line of a byte");
	free_tokenized(&all);
}

int
main(int argc, char **argv)
{
	for (const CsvKernel *const *kernel = csv_kernels; *kernel; kernel++)
	{
		if (!(*kernel)->is_usable() ||
			(argc > 1 && strcmp(argv[1], (*kernel)->name) != 0))
			continue;
		test_examples(*kernel);
		test_utf8_edges(*kernel);
		if (*kernel != &csv_kernel_portable)
			test_byte_pairs(*kernel);
		test_random_samples(*kernel);
		test_random_text_format(*kernel);
		test_extended_dialects(*kernel);
		test_nul_without_quoting(*kernel);
		test_end_marker(*kernel);
		test_limits(*kernel);
	}
	if (tests_run == 0)
		report_result(false, argv[1], "there is no such kernel");
	test_guesses();
	test_records();
	printf("1..%d\n", tests_run);
	return tests_failed > 0;
}
