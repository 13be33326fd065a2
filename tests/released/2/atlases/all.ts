// Baked by Packrat. Change the sources or the settings, not this file.

export const atlasName = "all";

export const frameNames = [
  "blank",
  "hero",
  "rat_0000",
  "rat_0001",
  "rat_0002",
  "rat_0003",
  "twin",
  "ui/panel",
  "wide",
] as const;
export type FrameName = (typeof frameNames)[number];

export const animationNames = [
  "rat/bite",
  "rat/walk",
] as const;
export type AnimationName = (typeof animationNames)[number];
