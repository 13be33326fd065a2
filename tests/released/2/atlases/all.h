/* Baked by Packrat. Change the sources or the settings, not this file. */
#ifndef PACKRAT_D8F631D5C239F3B6_H
#define PACKRAT_D8F631D5C239F3B6_H

#include <stddef.h>
#include <stdint.h>

#ifndef PACKRAT_FRAME_DEFINED
#define PACKRAT_FRAME_DEFINED

/* x, y, width, height: the rectangle as it lies on the page, turned clockwise if rotated.
 * offset_x: the margin trimmed from the left. offset_y: the margin trimmed from the BOTTOM.
 * index: the frame's place among those of its name, or -1 for a still. */
typedef struct PackratFrame {
    const char *name;
    uint32_t x, y, width, height;
    uint32_t original_width, original_height;
    int32_t offset_x, offset_y;
    int32_t index;
    uint8_t rotated;
} PackratFrame;

#if defined(__GNUC__) || defined(__clang__)
#define PACKRAT_UNUSED __attribute__((unused))
#else
#define PACKRAT_UNUSED
#endif

#endif

PACKRAT_UNUSED static const char all_sheet_1_image[] = "all.png";
PACKRAT_UNUSED static const uint32_t all_sheet_1_width = 78;
PACKRAT_UNUSED static const uint32_t all_sheet_1_height = 28;

PACKRAT_UNUSED static const PackratFrame all_sheet_1_frames[] = {
    {"blank", 64, 21, 1, 1, 5, 4, 0, 3, -1, 0},
    {"hero", 64, 11, 10, 6, 16, 12, 2, 5, -1, 0},
    {"rat", 0, 0, 24, 13, 28, 16, 0, 1, 0, 0},
    {"rat", 26, 0, 24, 13, 28, 16, 0, 1, 1, 0},
    {"rat", 0, 15, 24, 13, 28, 16, 0, 1, 2, 0},
    {"rat", 26, 15, 24, 13, 28, 16, 0, 1, 3, 0},
    {"twin", 64, 11, 10, 6, 16, 12, 2, 5, -1, 0},
    {"ui/panel", 52, 11, 10, 11, 10, 11, 0, 0, -1, 0},
    {"wide", 52, 0, 26, 9, 31, 18, 1, 7, -1, 0},
};

PACKRAT_UNUSED static const size_t all_sheet_1_frame_count = 9;

#endif

#ifndef PACKRAT_4AEC2DA28C4BBFB0_H
#define PACKRAT_4AEC2DA28C4BBFB0_H

#ifndef PACKRAT_TABLES_DEFINED
#define PACKRAT_TABLES_DEFINED

typedef struct PackratPage {
    const char *image;
    uint32_t width, height;
} PackratPage;

/* page counts from 0. duration is in milliseconds.
 * The pivot is in pixels from the untrimmed TOP left, and 0, 0 unless one is set.
 * nine_slice: the left, top, right and bottom borders, or all 0. */
typedef struct PackratSprite {
    const PackratFrame *frame;
    uint32_t page;
    uint32_t duration;
    float pivot_x, pivot_y;
    uint32_t nine_slice[4];
} PackratSprite;

/* sprites: one cycle, as places in the table of sprites. duration: of that cycle.
 * repeat: how often it plays, or 0 for ever. */
typedef struct PackratAnimation {
    const char *name;
    const uint32_t *sprites;
    uint32_t length;
    uint32_t duration;
    uint32_t repeat;
} PackratAnimation;

#endif

#define ALL_NUM_PAGES 1
#define ALL_NUM_SPRITES 9
#define ALL_NUM_ANIMATIONS 2

enum all_sprite_id {
    ALL_SPRITE_BLANK,
    ALL_SPRITE_HERO,
    ALL_SPRITE_RAT_0000,
    ALL_SPRITE_RAT_0001,
    ALL_SPRITE_RAT_0002,
    ALL_SPRITE_RAT_0003,
    ALL_SPRITE_TWIN,
    ALL_SPRITE_UI_PANEL,
    ALL_SPRITE_WIDE
};

enum all_animation_id {
    ALL_ANIMATION_RAT_BITE,
    ALL_ANIMATION_RAT_WALK
};

PACKRAT_UNUSED static const PackratPage all_pages[] = {
    {all_sheet_1_image, 78, 28}
};

PACKRAT_UNUSED static const PackratSprite all_sprites[] = {
    {&all_sheet_1_frames[0], 0, 100, 0.0f, 0.0f, {0, 0, 0, 0}},
    {&all_sheet_1_frames[1], 0, 100, 8.0f, 12.0f, {0, 0, 0, 0}},
    {&all_sheet_1_frames[2], 0, 100, 7.0f, 12.0f, {0, 0, 0, 0}},
    {&all_sheet_1_frames[3], 0, 250, 7.0f, 12.0f, {0, 0, 0, 0}},
    {&all_sheet_1_frames[4], 0, 50, 7.0f, 12.0f, {0, 0, 0, 0}},
    {&all_sheet_1_frames[5], 0, 70, 7.0f, 12.0f, {0, 0, 0, 0}},
    {&all_sheet_1_frames[6], 0, 100, 0.0f, 0.0f, {0, 0, 0, 0}},
    {&all_sheet_1_frames[7], 0, 100, 0.0f, 0.0f, {1, 2, 3, 4}},
    {&all_sheet_1_frames[8], 0, 100, 0.0f, 0.0f, {0, 0, 0, 0}}
};

PACKRAT_UNUSED static const uint32_t all_steps[] = {
    4, 3,
    2, 4, 3, 4, 3
};

PACKRAT_UNUSED static const PackratAnimation all_animations[] = {
    {"rat/bite", &all_steps[0], 2, 300, 2},
    {"rat/walk", &all_steps[2], 5, 700, 0}
};

#endif
