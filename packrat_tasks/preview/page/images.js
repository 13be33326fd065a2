// Loading a page as an image that a canvas draws in its true colours.

import { fileOf } from "./data.js";

export async function loadImage(page, premultiplied) {
  const blob = await fileOf(page);
  if (!premultiplied) return createImageBitmap(blob);
  const stored = await createImageBitmap(blob, { premultiplyAlpha: "none" });
  return createImageBitmap(unpremultiplied(exactPixels(stored) ?? roughPixels(stored)));
}

/** A browser assumes straight alpha, and would darken soft edges a second time. */
function unpremultiplied(pixels) {
  const { data } = pixels;
  for (let i = 0; i < data.length; i += 4) {
    const alpha = data[i + 3];
    if (alpha && alpha < 255) for (let c = i; c < i + 3; c++) data[c] = (data[c] * 255) / alpha;
  }
  return pixels;
}

/** The bytes as stored, if WebGL is there to give them. */
function exactPixels(bitmap) {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl");
  if (!gl) return null;
  const pixels = new ImageData(bitmap.width, bitmap.height);
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  gl.readPixels(0, 0, bitmap.width, bitmap.height, gl.RGBA, gl.UNSIGNED_BYTE, pixels.data);
  const failed = gl.getError();
  gl.getExtension("WEBGL_lose_context")?.loseContext();
  return failed ? null : pixels;
}

/** A 2D canvas multiplies by alpha as it stores, which rounds away the colour of faint pixels. */
function roughPixels(bitmap) {
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
  context.drawImage(bitmap, 0, 0);
  return context.getImageData(0, 0, bitmap.width, bitmap.height);
}
