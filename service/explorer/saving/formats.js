// A picture of the page's own, as a file of each type.

/** @import { Point } from "../types.js" */

/** @typedef {{text: string, size: Point}} Sheet An SVG document, and its size in pixels. */

/** Four dots for each pixel of the screen make 384 to the inch. */
const DOTS = 4;
/** Browsers refuse a canvas much larger than this. */
const LONGEST_SIDE = 8000;
const POINTS_PER_PIXEL = 0.75;

/** @param {Sheet} sheet */
async function painted({ text, size }) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  await image.decode();
  const scale = Math.min(DOTS, LONGEST_SIDE / Math.max(...size));
  const canvas = new OffscreenCanvas(Math.round(size[0] * scale), Math.round(size[1] * scale));
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return context;
}

/**
 * The red, green and blue of each dot, compressed without loss.
 * @param {OffscreenCanvasRenderingContext2D} context
 */
function deflated(context) {
  const { data } = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
  const colours = new Uint8Array((data.length / 4) * 3);
  for (let at = 0; at < colours.length; at++) colours[at] = data[at + Math.floor(at / 3)];
  return new Response(new Blob([colours]).stream().pipeThrough(new CompressionStream("deflate"))).blob();
}

/**
 * One page that is filled by the picture. As an image it needs no fonts, so names in any script are right.
 * @param {Sheet} sheet
 */
async function pdf(sheet) {
  const context = await painted(sheet);
  const dots = await deflated(context);
  const [width, height] = sheet.size.map((pixels) => pixels * POINTS_PER_PIXEL);
  const drawing = `${width} 0 0 ${height} 0 0 cm /Picture Do`;
  const objects = [
    ["<< /Type /Catalog /Pages 2 0 R >>"],
    ["<< /Type /Pages /Kids [3 0 R] /Count 1 >>"],
    [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 ${width} ${height}] /Contents 4 0 R`,
      " /Resources << /XObject << /Picture 5 0 R >> >> >>",
    ],
    [`<< /Length ${drawing.length} >>\nstream\n${drawing}\nendstream`],
    [
      `<< /Subtype /Image /Width ${context.canvas.width} /Height ${context.canvas.height} /Length ${dots.size}`,
      " /ColorSpace /DeviceRGB /BitsPerComponent 8 /Filter /FlateDecode >>\nstream\n",
      dots,
      "\nendstream",
    ],
  ];
  let body = new Blob(["%PDF-1.4\n"]);
  const offsets = objects.map((parts, index) => {
    const offset = `${String(body.size).padStart(10, "0")} 00000 n \n`;
    body = new Blob([body, `${index + 1} 0 obj\n`, ...parts, "\nendobj\n"]);
    return offset;
  });
  const count = objects.length + 1;
  const end = `trailer\n<< /Size ${count} /Root 1 0 R >>\nstartxref\n${body.size}\n%%EOF\n`;
  return new Blob([body, `xref\n0 ${count}\n0000000000 65535 f \n`, ...offsets, end], {
    type: "application/pdf",
  });
}

/** @type {Record<string, (sheet: Sheet) => Promise<Blob>>} By the ending of the file's name. */
export const FORMATS = {
  svg: async ({ text }) => new Blob([text], { type: "image/svg+xml" }),
  png: async (sheet) => (await painted(sheet)).canvas.convertToBlob(),
  pdf,
};
