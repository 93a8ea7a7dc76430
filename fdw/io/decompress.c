/*
 * decompress.c
 *	  Decompresses gzip, zstd and xz, from one buffer to another.
 *
 * ISA-L inflates CSV more than twice as fast as zlib does.  All libraries
 * verify checksums, and need bounded memory: libzstd rejects a frame with a
 * window of over 128 MB.  xz needs liblzma for the same limit, since
 * libarchive sets none on the dictionary.
 */
#include "postgres.h"

#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "fdw/io/archive_reader.h"
#include "fdw/io/decompress.h"

#define GZIP_FIRST_BYTE 0x1F

/* A dictionary of 128 MB, and the state of the decoder */
#define XZ_MEMORY_LIMIT ((uint64) 129 * 1024 * 1024)

const char zstd_window_error[] = "its window is larger than 128MB";
const char xz_dictionary_error[] = "its dictionary is larger than 128MB";

/* A zstd frame or an xz stream counts as a member. */
typedef enum DecompressorStage
{
	BETWEEN_MEMBERS,
	IN_HEADER,
	IN_MEMBER,
	IN_PADDING
} DecompressorStage;

struct Decompressor
{
	Compression compression;
	DecompressorStage stage;
	ZSTD_DCtx *zstd;
	lzma_stream xz;
	MemoryContextCallback reset_callback;
	struct isal_gzip_header header;
	struct inflate_state inflate;
};

static void
free_decoders(void *argument)
{
	Decompressor *decompressor = argument;

	ZSTD_freeDCtx(decompressor->zstd);
	lzma_end(&decompressor->xz);
}

Decompressor *
decompressor_create(void)
{
	Decompressor *decompressor = palloc0(sizeof(Decompressor));

	decompressor->reset_callback.func = free_decoders;
	decompressor->reset_callback.arg = decompressor;
	MemoryContextRegisterResetCallback(CurrentMemoryContext,
									   &decompressor->reset_callback);
	return decompressor;
}

void
decompressor_start(Decompressor *decompressor, Compression compression)
{
	Assert(!needs_archive_reader(compression));
	decompressor->compression = compression;
	decompressor->stage = BETWEEN_MEMBERS;
	if (compression != COMPRESSION_ZSTD)
		return;
	if (decompressor->zstd == NULL)
		decompressor->zstd = ZSTD_createDCtx();
	if (decompressor->zstd == NULL)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY),
				errmsg("out of memory"));
	ZSTD_DCtx_reset(decompressor->zstd, ZSTD_reset_session_only);
}

/* isal_inflate() would misread a header that spans two input buffers. */
static const char *
inflate_member(Decompressor *decompressor, ByteCursor *in, ByteCursor *out)
{
	struct inflate_state *state = &decompressor->inflate;
	int status;

	state->next_in = (uint8 *) in->next;
	state->avail_in = in->left;
	state->next_out = (uint8 *) out->next;
	state->avail_out = out->left;
	if (decompressor->stage == IN_HEADER)
	{
		status = isal_read_gzip_header(state, &decompressor->header);
		if (status == ISAL_DECOMP_OK)
		{
			state->crc_flag = ISAL_GZIP_NO_HDR_VER;
			decompressor->stage = IN_MEMBER;
		}
	}
	else
	{
		status = isal_inflate(state);
		if (state->block_state == ISAL_BLOCK_FINISH)
			decompressor->stage = BETWEEN_MEMBERS;
	}

	/* After an error, avail_in may have wrapped around. */
	if (status == ISAL_INCORRECT_CHECKSUM)
		return "checksum does not match";
	if (status < 0)
		return "compressed data is damaged";
	byte_cursor_advance(in, in->left - state->avail_in);
	byte_cursor_advance(out, out->left - state->avail_out);
	return NULL;
}

static const char *
decompress_gzip(Decompressor *decompressor, ByteCursor *in, ByteCursor *out)
{
	if (decompressor->stage == BETWEEN_MEMBERS && in->left > 0)
	{
		isal_inflate_init(&decompressor->inflate);
		decompressor->header = (struct isal_gzip_header){};
		decompressor->stage =
			*in->next == GZIP_FIRST_BYTE ? IN_HEADER : IN_PADDING;
	}
	if (!decompressor_is_complete(decompressor))
		return inflate_member(decompressor, in, out);

	/* Like gzip, allow the zeros that pad the last block. */
	while (in->left > 0 && *in->next == '\0')
		byte_cursor_advance(in, 1);
	return in->left > 0 ? "other data follows the compressed data" : NULL;
}

static const char *
decompress_zstd(Decompressor *decompressor, ByteCursor *in, ByteCursor *out)
{
	ZSTD_inBuffer source = {in->next, in->left, 0};
	ZSTD_outBuffer target = {out->next, out->left, 0};
	size_t status;

	if (decompressor->stage == BETWEEN_MEMBERS && in->left == 0)
		return NULL;
	status = ZSTD_decompressStream(decompressor->zstd, &target, &source);
	if (ZSTD_isError(status))
		return ZSTD_getErrorCode(status) ==
					   ZSTD_error_frameParameter_windowTooLarge
				   ? zstd_window_error
				   : ZSTD_getErrorName(status);
	decompressor->stage = status == 0 ? BETWEEN_MEMBERS : IN_MEMBER;
	byte_cursor_advance(in, source.pos);
	byte_cursor_advance(out, target.pos);
	return NULL;
}

static const char *
decompress_xz(Decompressor *decompressor, ByteCursor *in, ByteCursor *out)
{
	lzma_stream *xz = &decompressor->xz;
	lzma_ret status;

	if (decompressor->stage == BETWEEN_MEMBERS)
	{
		/* Zeros may pad any stream. */
		while (in->left > 0 && *in->next == '\0')
			byte_cursor_advance(in, 1);
		if (in->left == 0)
			return NULL;
		if (lzma_stream_decoder(xz, XZ_MEMORY_LIMIT, 0) != LZMA_OK)
			return "out of memory";
	}
	xz->next_in = (uint8 *) in->next;
	xz->avail_in = in->left;
	xz->next_out = (uint8 *) out->next;
	xz->avail_out = out->left;
	status = lzma_code(xz, LZMA_RUN);
	if (status == LZMA_MEMLIMIT_ERROR)
		return xz_dictionary_error;
	if (status == LZMA_MEM_ERROR)
		return "out of memory";
	if (status != LZMA_OK && status != LZMA_STREAM_END)
		return "compressed data is damaged";
	decompressor->stage = status == LZMA_OK ? IN_MEMBER : BETWEEN_MEMBERS;
	byte_cursor_advance(in, in->left - xz->avail_in);
	byte_cursor_advance(out, out->left - xz->avail_out);
	return NULL;
}

const char *
decompressor_run(Decompressor *decompressor, ByteCursor *in, ByteCursor *out)
{
	Size count = Min(in->left, out->left);

	if (decompressor->compression == COMPRESSION_GZIP)
		return decompress_gzip(decompressor, in, out);
	if (decompressor->compression == COMPRESSION_ZSTD)
		return decompress_zstd(decompressor, in, out);
	if (decompressor->compression == COMPRESSION_XZ)
		return decompress_xz(decompressor, in, out);
	memcpy(out->next, in->next, count);
	byte_cursor_advance(in, count);
	byte_cursor_advance(out, count);
	return NULL;
}

bool
decompressor_is_complete(const Decompressor *decompressor)
{
	return decompressor->stage == BETWEEN_MEMBERS ||
		   decompressor->stage == IN_PADDING;
}
