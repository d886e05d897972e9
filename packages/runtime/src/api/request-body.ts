/** A request's body, or `undefined` as soon as it is known to be over `limit` bytes. */
export async function readBody({ body, headers }: Request, limit: number): Promise<Blob | undefined> {
  if (Number(headers.get("content-length")) > limit) return undefined;
  const reader = body?.getReader();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let bytes = 0;
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    bytes += chunk.value.length;
    if (bytes > limit) return reader?.cancel().then(() => undefined);
    chunks.push(chunk.value);
  }
  return new Blob(chunks);
}
