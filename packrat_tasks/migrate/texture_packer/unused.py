"""Settings that have no bearing on an atlas that Packrat can import."""

from packrat_tasks.migrate.texture_packer.translation import Translation

_OF_THE_EDITOR = "fileFormatVersion texturePackerVersion fileName ignoredWarnings variation"
_OF_THE_COMMAND = "verbose quiet"
_OF_OTHER_TEXTURES = """
    flipPVR pvrCompressionQuality pvrQualityLevel astcQualityLevel basisUniversalQualityLevel
    etc1CompressionQuality etc1QualityLevel etc2CompressionQuality etc2QualityLevel
    dxtCompressionMode atfCompressData atfFormats mipMapMinSize
    jxrColorFormat jxrTrimFlexBits jxrCompressionLevel
"""
_USUAL_DPI = 72


def note_the_rest(work: Translation) -> None:
    work.pass_over(f"{_OF_THE_EDITOR} {_OF_THE_COMMAND}", "it has no effect on the atlas")
    work.pass_over(_OF_OTHER_TEXTURES, "it is for another texture format")
    work.pass_over("andEngine libGdx", "it is for another data format")
    work.pass_over("shapeDebug dpi", "it is not set")
    if work.get("shapeDebug", False):
        work.leave("shapeDebug", "no outlines are drawn on the pages; the preview shows them")
    if work.get("dpi", _USUAL_DPI) != _USUAL_DPI:
        work.leave("dpi", "pages state no resolution")
