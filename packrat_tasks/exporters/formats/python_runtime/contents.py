"""What differs between atlases. A baked module has its own definitions in place of these."""

FrameName = str
AnimationName = str
SliceName = str

BAKED = "{}"
