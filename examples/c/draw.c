/* Draws one frame of a Packrat atlas as the artist saved it, and writes it as a PNG. */
#include <png.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bat.h"

typedef struct Pixel {
    uint8_t red, green, blue, alpha;
} Pixel;

/* Rows run from the top down, with no gap between them. */
typedef struct Image {
    uint32_t width, height;
    Pixel *pixels;
} Image;

/* Returns NULL if the page has no such frame. A still has the index -1. */
static const PackratFrame *find_frame(const char *name, long index)
{
    for (size_t i = 0; i < packrat_sheet_1_frame_count; i++) {
        const PackratFrame *frame = &packrat_sheet_1_frames[i];
        if (frame->index == index && strcmp(frame->name, name) == 0)
            return frame;
    }
    return NULL;
}

/* Copies a frame from its page to the target, undoing the turn and the trim.
 *
 * (x, y) is where the top left of the UNTRIMMED sprite goes, which is original_width by
 * original_height. Drawing from that corner keeps an animation steady although each of its
 * frames is trimmed differently. What falls outside the target is left out. */
static void draw_frame(Image *target, long x, long y, const Image *page, const PackratFrame *frame)
{
    /* The frame's width and height are as it lies on the page, so a turn has swapped them. */
    const long width = frame->rotated ? frame->height : frame->width;
    const long height = frame->rotated ? frame->width : frame->height;

    /* offset_y is the margin trimmed from the BOTTOM; the top margin is what remains.
     * Where y points up, as in OpenGL, add offset_y to the sprite's bottom edge instead. */
    const long left = x + frame->offset_x;
    const long top = y + ((long)frame->original_height - frame->offset_y - height);

    for (long row = 0; row < height; row++) {
        for (long column = 0; column < width; column++) {
            /* The turn was clockwise: the sprite's top row runs down the rectangle's right edge. */
            const long from_x = frame->x + (frame->rotated ? height - 1 - row : column);
            const long from_y = frame->y + (frame->rotated ? column : row);
            const long to_x = left + column;
            const long to_y = top + row;

            if (to_x < 0 || to_x >= (long)target->width || to_y < 0 || to_y >= (long)target->height)
                continue;
            /* A game would blend here. Alpha is straight, not premultiplied, by default. */
            target->pixels[to_y * target->width + to_x] =
                page->pixels[from_y * page->width + from_x];
        }
    }
}

static void fail(const char *subject, const char *problem)
{
    fprintf(stderr, "error: %s: %s\n", subject, problem);
    exit(EXIT_FAILURE);
}

static Image clear_image(uint32_t width, uint32_t height)
{
    Image image = {width, height, calloc((size_t)width * height, sizeof(Pixel))};
    if (image.pixels == NULL)
        fail("new image", "out of memory");
    return image;
}

/* The header names the page's file relative to itself. */
static Image read_page(const char *folder)
{
    char path[FILENAME_MAX];
    if (snprintf(path, sizeof path, "%s/%s", folder, packrat_sheet_1_image) >= (int)sizeof path)
        fail(folder, "the path is too long");

    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&png, path))
        fail(path, png.message);
    if (png.width != packrat_sheet_1_width || png.height != packrat_sheet_1_height)
        fail(path, "not the size that the header gives; run make again");

    Image page = clear_image(png.width, png.height);
    png.format = PNG_FORMAT_RGBA;
    if (!png_image_finish_read(&png, NULL, page.pixels, 0, NULL))
        fail(path, png.message);
    return page;
}

static void write_png(const char *path, const Image *image)
{
    png_image png = {
        .version = PNG_IMAGE_VERSION,
        .width = image->width,
        .height = image->height,
        .format = PNG_FORMAT_RGBA,
    };
    if (!png_image_write_to_file(&png, path, 0, image->pixels, 0, NULL))
        fail(path, png.message);
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fputs("usage: draw ATLAS_FOLDER NAME INDEX OUTPUT.png\n", stderr);
        return EXIT_FAILURE;
    }

    char *rest;
    const long index = strtol(argv[3], &rest, 10);
    if (rest == argv[3] || *rest != '\0')
        fail(argv[3], "the index must be a number, or -1 for a still");
    const PackratFrame *frame = find_frame(argv[2], index);
    if (frame == NULL)
        fail(argv[2], "no frame has this name and index");

    Image page = read_page(argv[1]);
    Image canvas = clear_image(frame->original_width, frame->original_height);
    draw_frame(&canvas, 0, 0, &page, frame);
    write_png(argv[4], &canvas);

    printf("%s: %lux%lu, from %lux%lu on the page, %s, offset %ld from the left and %ld from "
           "the bottom\n",
           argv[4], (unsigned long)canvas.width, (unsigned long)canvas.height,
           (unsigned long)frame->width, (unsigned long)frame->height,
           frame->rotated ? "turned" : "upright", (long)frame->offset_x, (long)frame->offset_y);

    free(canvas.pixels);
    free(page.pixels);
    return EXIT_SUCCESS;
}
