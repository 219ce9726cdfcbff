// The bundler puts the module's bytes in the script, since an AudioWorklet can fetch nothing. They
// are deflated first, because a server's gzip makes little of their Base64.
declare module "lanemath.deflated" {
  const deflated: Uint8Array<ArrayBuffer>;
  export default deflated;
}
