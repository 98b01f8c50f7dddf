/* The calls into libjpeg-turbo's row-by-row decoder, for decoder.rs.
 *
 * They are in C because the library leaves a failed call by longjmp, which must not cross a Rust frame.
 * After a function has returned a failure, only terra_jpeg_message and terra_jpeg_destroy may be called.
 */

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

#include <jerror.h>

/* A progressive JPEG is held whole while it is decoded. */
#define MAX_MEMORY_BYTES (4096L << 20)
/* Each scan is a pass over the whole picture. Real files have about ten. */
#define MAX_SCANS 200
/* The tallest row of blocks that ordinary subsampling gives. */
#define ROWS_PER_CALL 16

/* decoder.rs has the same four types. */
enum status { STATUS_OK, STATUS_INPUT_ENDED, STATUS_CORRUPT };
enum colours { COLOURS_GREY, COLOURS_RGB, COLOURS_CMYK, COLOURS_RGBA };
struct header {
    unsigned width, height, bands, bits;
};
/* Points `bytes` at the next run of input and returns its length, or zero at the end. */
typedef size_t (*next_bytes_fn)(void *input, const unsigned char **bytes);

struct decoder {
    /* First, so that the pointer which the library gives its callbacks is also a pointer to this struct. */
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_source_mgr source;
    struct jpeg_progress_mgr progress;
    next_bytes_fn next_bytes;
    void *input;
    jmp_buf on_failure;
    enum status failure;
    char message[JMSG_LENGTH_MAX];
};

static void fail(struct decoder *decoder, enum status failure) {
    decoder->failure = failure;
    longjmp(decoder->on_failure, 1);
}

static void on_error(j_common_ptr jpeg) {
    struct decoder *decoder = (struct decoder *)jpeg;
    decoder->errors.format_message(jpeg, decoder->message);
    fail(decoder, STATUS_CORRUPT);
}

/* Whether a warning is only about how the file was written, and leaves its pixels right. */
static int is_harmless(const struct jpeg_error_mgr *warning) {
    switch (warning->msg_code) {
    case JWRN_JFIF_MAJOR:
    case JWRN_ADOBE_XFORM:
    case JWRN_NOT_SEQUENTIAL:
        return 1;
    case JWRN_EXTRANEOUS_DATA:
        /* The second parameter is the marker that follows the stray bytes. */
        return warning->msg_parm.i[1] == JPEG_EOI;
    default:
        return 0;
    }
}

/* After a warning the library would go on and make up the pixels that it cannot decode. */
static void on_message(j_common_ptr jpeg, int level) {
    int is_warning = level < 0;
    if (is_warning && !is_harmless(jpeg->err)) {
        on_error(jpeg);
    }
}

static void on_progress(j_common_ptr jpeg) {
    struct decoder *decoder = (struct decoder *)jpeg;
    if (decoder->jpeg.input_scan_number > MAX_SCANS) {
        snprintf(decoder->message, sizeof decoder->message, "Progressive JPEG image has more than %d scans", MAX_SCANS);
        fail(decoder, STATUS_CORRUPT);
    }
}

static boolean fill_input(j_decompress_ptr jpeg) {
    struct decoder *decoder = (struct decoder *)jpeg;
    decoder->source.bytes_in_buffer = decoder->next_bytes(decoder->input, &decoder->source.next_input_byte);
    if (decoder->source.bytes_in_buffer == 0) {
        fail(decoder, STATUS_INPUT_ENDED);
    }
    return TRUE;
}

static void skip_input(j_decompress_ptr jpeg, long count) {
    struct jpeg_source_mgr *source = jpeg->src;
    size_t left = count > 0 ? (size_t)count : 0;
    while (left > source->bytes_in_buffer) {
        left -= source->bytes_in_buffer;
        fill_input(jpeg);
    }
    source->next_input_byte += left;
    source->bytes_in_buffer -= left;
}

static void do_nothing(j_decompress_ptr jpeg) {
    (void)jpeg;
}

/* Null if memory has run out. */
struct decoder *terra_jpeg_create(next_bytes_fn next_bytes, void *input) {
    struct decoder *decoder = calloc(1, sizeof *decoder);
    if (decoder == NULL) {
        return NULL;
    }
    decoder->next_bytes = next_bytes;
    decoder->input = input;
    decoder->jpeg.err = jpeg_std_error(&decoder->errors);
    decoder->errors.error_exit = on_error;
    decoder->errors.emit_message = on_message;
    decoder->progress.progress_monitor = on_progress;
    decoder->source.init_source = do_nothing;
    decoder->source.fill_input_buffer = fill_input;
    decoder->source.skip_input_data = skip_input;
    decoder->source.resync_to_restart = jpeg_resync_to_restart;
    decoder->source.term_source = do_nothing;
    return decoder;
}

/* Call this once, first. */
enum status terra_jpeg_read_header(struct decoder *decoder, struct header *header) {
    if (setjmp(decoder->on_failure)) {
        return decoder->failure;
    }
    j_decompress_ptr jpeg = &decoder->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg->src = &decoder->source;
    jpeg->progress = &decoder->progress;
    jpeg->mem->max_memory_to_use = MAX_MEMORY_BYTES;
    jpeg_read_header(jpeg, TRUE);
    header->width = jpeg->image_width;
    header->height = jpeg->image_height;
    header->bands = jpeg->num_components;
    header->bits = jpeg->data_precision;
    return STATUS_OK;
}

/* From here on, rows start at row `top` and hold the `width` pixels from column `left`. */
enum status terra_jpeg_start(struct decoder *decoder, enum colours colours, unsigned left, unsigned top,
                             unsigned width) {
    static const J_COLOR_SPACE spaces[] = {
        [COLOURS_GREY] = JCS_GRAYSCALE,
        [COLOURS_RGB] = JCS_EXT_RGB,
        [COLOURS_CMYK] = JCS_CMYK,
        [COLOURS_RGBA] = JCS_EXT_RGBA,
    };
    if (setjmp(decoder->on_failure)) {
        return decoder->failure;
    }
    j_decompress_ptr jpeg = &decoder->jpeg;
    jpeg->out_color_space = spaces[colours];
    jpeg_start_decompress(jpeg);
    if (width < jpeg->output_width) {
        JDIMENSION cropped_left = left;
        JDIMENSION cropped_width = width;
        jpeg_crop_scanline(jpeg, &cropped_left, &cropped_width);
        /* The library widens a crop that does not start on a block, and the caller has no room for that. */
        if (cropped_left != left || cropped_width != width) {
            ERREXIT(jpeg, JERR_BAD_CROP_SPEC);
        }
    }
    if (top > 0) {
        jpeg_skip_scanlines(jpeg, top);
    }
    return STATUS_OK;
}

static unsigned read_some_rows(j_decompress_ptr jpeg, unsigned char *out, size_t stride, unsigned count) {
    JSAMPROW rows[ROWS_PER_CALL];
    J12SAMPROW wide_rows[ROWS_PER_CALL];
    if (count > ROWS_PER_CALL) {
        count = ROWS_PER_CALL;
    }
    for (unsigned row = 0; row < count; row++) {
        rows[row] = out + row * stride;
        wide_rows[row] = (J12SAMPROW)rows[row];
    }
    if (jpeg->data_precision == 8) {
        return jpeg_read_scanlines(jpeg, rows, count);
    }
    return jpeg12_read_scanlines(jpeg, wide_rows, count);
}

/* Decodes the next `count` rows, `stride` bytes apart. After the last row, it checks the rest of the input. */
enum status terra_jpeg_read_rows(struct decoder *decoder, unsigned char *out, size_t stride, unsigned count) {
    if (setjmp(decoder->on_failure)) {
        return decoder->failure;
    }
    j_decompress_ptr jpeg = &decoder->jpeg;
    unsigned done = 0;
    while (done < count) {
        done += read_some_rows(jpeg, out + done * stride, stride, count - done);
    }
    if (jpeg->output_scanline == jpeg->output_height) {
        jpeg_finish_decompress(jpeg);
    }
    return STATUS_OK;
}

/* Why the last call returned STATUS_CORRUPT. */
const char *terra_jpeg_message(const struct decoder *decoder) {
    return decoder->message;
}

void terra_jpeg_destroy(struct decoder *decoder) {
    if (decoder != NULL) {
        jpeg_destroy_decompress(&decoder->jpeg);
        free(decoder);
    }
}
