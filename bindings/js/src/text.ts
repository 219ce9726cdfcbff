// UTF-8, through the functions for URIs: an AudioWorklet has no TextEncoder or TextDecoder.

const SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}/g;

function decodeSequence(bytes: string): string {
  try {
    return decodeURIComponent(
      bytes.replace(/./gs, (byte) => `%${byte.charCodeAt(0).toString(16)}`),
    );
  } catch {
    return bytes;
  }
}

/** Bytes that are not UTF-8 are read as Latin-1, so that different names stay different. */
export function decode(bytes: Uint8Array): string {
  let text = "";
  for (const byte of bytes) text += String.fromCharCode(byte);
  return text.replace(SEQUENCE, decodeSequence);
}

export function encode(text: string): number[] {
  const bytes = encodeURIComponent(text).match(/%..|./g) ?? [];
  return bytes.map((byte) => (byte.length > 1 ? parseInt(byte.slice(1), 16) : byte.charCodeAt(0)));
}
