"""Pages for the GPU: ASTC, BC7, BC3 and ETC2, in KTX, KTX2 or DDS."""
