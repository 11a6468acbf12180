/** Runs `background` for as long as `work` takes. Its failure is ignored: `work` reports a team that cannot be read. */
export async function alongside<T>(
  background: (ended: AbortSignal) => Promise<unknown>,
  work: () => Promise<T>,
): Promise<T> {
  const ended = new AbortController();
  const running = background(ended.signal).catch(() => {});
  try {
    return await work();
  } finally {
    ended.abort();
    await running;
  }
}
