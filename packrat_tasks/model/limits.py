"""Ceilings on input, well above real use. `docs/limits.md` states them."""

# A source
MAX_IMAGE_SIDE = 32_768
MAX_FRAME_PIXELS = 16_384 * 16_384
MAX_FRAMES = 10_000
MAX_SOURCE_PIXELS = 2_000_000_000  # over all the frames of one source
MAX_SOURCE_BYTES = 1 << 30

# An atlas
MAX_FOLDER_DEPTH = 100
MAX_ATLAS_FRAMES = 200_000
MAX_ATLAS_PIXELS = 2_000_000_000  # in one variant's sprites, with their extrusion and padding
MAX_PAGE_SIDE = 32_768
MAX_PAGE_PIXELS = MAX_FRAME_PIXELS  # so that `packrat check` and `unpack` can read any page
MAX_PAGES = 1_000  # of one variant
MAX_ALL_PAGES_PIXELS = 16 * MAX_PAGE_PIXELS  # likewise
MAX_MAPS = 8
MAX_VARIANTS = 8
MAX_PLAYED_FRAMES = 1_000_000  # in one cycle of each tag, with the repeats inside it written out
MAX_GODOT_ENTRIES = 1_000_000  # in all its animations, with their repeats written out

# Stored files
MAX_CONFIG_BYTES = 8 << 20
MAX_LOCK_BYTES = 256 << 20
MAX_MANIFEST_BYTES = 256 << 20
MAX_OUTPUT_BYTES = 2 << 30
MAX_REMOTE_ENTRY_BYTES = 512 << 20

# A template
MAX_TEMPLATE_BYTES = 1 << 20

# A descriptor that is unpacked
MAX_DESCRIPTOR_BYTES = 32 << 20

# An SVG file
MAX_SVG_BYTES = 32 << 20  # once it is unpacked and its entities are expanded
MAX_SVG_TAGS = 500_000
MAX_SVG_DEPTH = 200
MAX_SVG_ENTITIES = 100
MAX_SVG_LINK_DEPTH = 4
MAX_SVG_PICTURE_BYTES = 256 << 20  # as PNG in base 64, counting each use

# Inside a Krita or OpenRaster file
MAX_ZIP_ENTRIES = 50_000
MAX_ZIP_XML_BYTES = 8 << 20  # in all the XML that is read
MAX_MERGED_BYTES_PER_PIXEL = 9  # of the merged PNG, which may have as much again as the XML

# Drawing the layers of a Photoshop file
MAX_PSD_PIXELS = 8_192 * 4_096  # in the canvas, and in one layer
MAX_PSD_WORK = 2_000_000_000  # the canvas's pixels, once for each layer that is drawn

# A few bytes of an Aseprite file can ask for much drawing, so it has ceilings of its own.
MAX_ASEPRITE_PIXELS = 8_192 * 4_096  # in the canvas, in one cel, and in all tilesets together
MAX_ASEPRITE_SPLIT_FRAMES = 100_000  # over all the layers that are split off
MAX_ASEPRITE_WORK = 1_000_000_000  # pixels drawn, weighted by how slow they may be
