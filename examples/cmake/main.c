/* Lists what was baked into it. A game would draw from the same tables. */
#include <stdio.h>

#include "sprites.h"

int main(void)
{
    printf("%d sprites on %d pages\n", PACKRAT_NUM_SPRITES, PACKRAT_NUM_PAGES);
    for (int n = 0; n < PACKRAT_NUM_ANIMATIONS; n++) {
        const PackratAnimation *animation = &packrat_animations[n];
        printf("%s: %u frames in %u ms\n", animation->name, (unsigned)animation->length,
               (unsigned)animation->duration);
    }

    /* Without bat/fly_1.png, this would not compile. */
    const PackratSprite *bat = &packrat_sprites[PACKRAT_SPRITE_BAT_FLY_1];
    printf("%s is %ux%u on %s\n", bat->frame->name, (unsigned)bat->frame->width,
           (unsigned)bat->frame->height, packrat_pages[bat->page].image);
    return 0;
}
