-- Baked by Packrat. Change the sources or the settings, not this file.
local pages = {
  {image = "all.png", width = 78, height = 28},
}
local frames, animations = {}, {}

-- Entries come in batches, because one function can hold only so many constants.
local batch
function batch()
  frames["blank"] = {page = 1, x = 64, y = 21, width = 1, height = 1, rotated = false, left = 0, top = 0, original_width = 5, original_height = 4}
  frames["hero"] = {page = 1, x = 64, y = 11, width = 10, height = 6, rotated = false, left = 2, top = 1, original_width = 16, original_height = 12, pivot_x = 8, pivot_y = 12}
  frames["rat_0000"] = {page = 1, x = 0, y = 0, width = 24, height = 13, rotated = false, left = 0, top = 2, original_width = 28, original_height = 16, pivot_x = 7, pivot_y = 12}
  frames["rat_0001"] = {page = 1, x = 26, y = 0, width = 24, height = 13, rotated = false, left = 0, top = 2, original_width = 28, original_height = 16, pivot_x = 7, pivot_y = 12}
  frames["rat_0002"] = {page = 1, x = 0, y = 15, width = 24, height = 13, rotated = false, left = 0, top = 2, original_width = 28, original_height = 16, pivot_x = 7, pivot_y = 12}
  frames["rat_0003"] = {page = 1, x = 26, y = 15, width = 24, height = 13, rotated = false, left = 0, top = 2, original_width = 28, original_height = 16, pivot_x = 7, pivot_y = 12}
  frames["twin"] = {page = 1, x = 64, y = 11, width = 10, height = 6, rotated = false, left = 2, top = 1, original_width = 16, original_height = 12}
  frames["ui/panel"] = {page = 1, x = 52, y = 11, width = 10, height = 11, rotated = false, left = 0, top = 0, original_width = 10, original_height = 11, nine_slice = {left = 1, top = 2, right = 3, bottom = 4}}
  frames["wide"] = {page = 1, x = 52, y = 0, width = 26, height = 9, rotated = false, left = 1, top = 2, original_width = 31, original_height = 18}
  animations["rat/bite"] = {frames = {"rat_0002", "rat_0001"}, durations = {50, 250}, duration = 300, loops = 2}
  animations["rat/walk"] = {frames = {"rat_0000", "rat_0002", "rat_0001", "rat_0002", "rat_0001"}, durations = {100, 50, 250, 50, 250}, duration = 700, loops = 0}
end
batch()

return {
  pages = pages, frames = frames, animations = animations,
  premultiplied = false, scale = 1,
}
