"""What psd-tools cannot draw as Photoshop does."""

from psd_tools.api.layers import Layer
from psd_tools.constants import BlendMode, Tag
from psd_tools.psd.descriptor import Descriptor

# Photoshop stores the pixels of text and of smart objects, just as it drew them.
_DRAWN_KINDS = ("pixel", "group", "type", "smartobject")
_WHOLE_RANGE = (0, 0xFFFF)
_EXACT_MODES = {
    *(BlendMode.NORMAL, BlendMode.PASS_THROUGH, BlendMode.MULTIPLY, BlendMode.SCREEN),
    *(BlendMode.OVERLAY, BlendMode.DARKEN, BlendMode.LIGHTEN, BlendMode.EXCLUSION),
    *(BlendMode.HARD_LIGHT, BlendMode.SOFT_LIGHT),
}
# In these, Photoshop's Fill is not a second opacity.
_EXACT_AT_FULL_FILL = {
    *(BlendMode.COLOR_DODGE, BlendMode.COLOR_BURN, BlendMode.LINEAR_DODGE, BlendMode.LINEAR_BURN),
    *(BlendMode.LINEAR_LIGHT, BlendMode.DIFFERENCE),
}


def _has_effects(layer: Layer) -> bool:
    """psd-tools overlooks the effects of older Photoshops, which are not marked as present."""
    if layer.has_effects():
        return True
    effects = layer.tagged_blocks.get_data(Tag.OBJECT_BASED_EFFECTS_LAYER_INFO)
    if effects is None:
        return Tag.EFFECTS_LAYER in layer.tagged_blocks and not layer.has_effects(enabled=False)
    described = (effect for effect in effects.values() if isinstance(effect, Descriptor))
    return bool(effects.get(b"masterFXSwitch", True)) and any(e.get(b"enab") for e in described)


def undrawable(layer: Layer) -> str | None:
    """The end of a sentence that says why the layer would look wrong, or None."""
    blocks, record = layer.tagged_blocks, layer._record
    if layer.kind not in _DRAWN_KINDS:
        kinds = {"shape": "a shape", "artboard": "an artboard"}
        return f"is {kinds.get(layer.kind, 'an adjustment or fill layer')}"
    if _has_effects(layer):
        return "has layer effects"
    if layer.vector_mask and not layer.vector_mask.disabled:
        return "has a vector mask"
    mask = layer.mask
    if mask and not mask.disabled and mask.parameters and mask.parameters.user_mask_feather:
        return "has a feathered mask"
    ranges = record.blending_ranges
    pairs = [ranges.composite_ranges or [], *(ranges.channel_ranges or [])]
    if (
        any(tuple(ends) != _WHOLE_RANGE for pair in pairs for ends in pair)
        or blocks.get_data(Tag.KNOCKOUT_SETTING)
        or blocks.get_data(Tag.CHANNEL_BLENDING_RESTRICTIONS_SETTING)
        or (layer.clip_layers and not blocks.get_data(Tag.BLEND_CLIPPING_ELEMENTS, True))
    ):
        return "has advanced blending options"
    mode, is_full = layer.blend_mode, blocks.get_data(Tag.BLEND_FILL_OPACITY, 255) == 255
    if mode in _EXACT_MODES or (mode in _EXACT_AT_FULL_FILL and is_full):
        return None
    name = mode.name.replace("_", " ").title()
    return f"has the blend mode {name}" + (" with less Fill" if mode in _EXACT_AT_FULL_FILL else "")
