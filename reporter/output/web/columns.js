// Unpacks the embedded data. A column of numbers is decoded when it is first read, so a page opens
// without paying for the views that nobody looks at.

const AMOUNTS = 1;
const RISING = 2;

/**
 * @param {Uint8Array} bytes
 * @param {{columnAt: number, length: number, flags: number}} reference
 */
function decodeColumn(bytes, { columnAt, length, flags }) {
  const column = flags & AMOUNTS ? new Float64Array(length) : new Int32Array(length);
  let at = columnAt;
  let base = 0;
  for (let i = 0; i < length; i++) {
    let byte = bytes[at++];
    const isNegative = byte & 1;
    let size = (byte & 127) >> 1;
    for (let scale = 64; byte & 128; scale *= 128) size += ((byte = bytes[at++]) & 127) * scale;
    column[i] = base + (isNegative ? -size - 1 : size);
    if (flags & RISING) base = column[i];
  }
  return column;
}

/**
 * Defines a property whose value is worked out on first use.
 * @param {object} object
 * @param {string} key
 * @param {() => unknown} compute
 */
export function defineLazily(object, key, compute) {
  Object.defineProperty(object, key, {
    configurable: true,
    get() {
      const value = compute();
      Object.defineProperty(object, key, { value });
      return value;
    },
  });
}

/**
 * @param {object} object
 * @param {Uint8Array} bytes
 */
function attachColumns(object, bytes) {
  for (const [key, value] of Object.entries(object)) {
    if (!value || typeof value !== "object") continue;
    if ("columnAt" in value) defineLazily(object, key, () => decodeColumn(bytes, value));
    else attachColumns(value, bytes);
  }
}

/**
 * @param {string} base64 of gzipped JSON, a NUL and the columns that the JSON refers to
 * @returns {Promise<unknown>}
 */
export async function unpack(base64) {
  const binary = atob(base64);
  const packed = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) packed[i] = binary.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const jsonEnd = bytes.indexOf(0);
  const data = JSON.parse(new TextDecoder().decode(bytes.subarray(0, jsonEnd)));
  attachColumns(data, bytes.subarray(jsonEnd + 1));
  return data;
}
