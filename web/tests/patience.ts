// Assertions that wait for the page.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

/** Generous, since nothing here measures speed. */
export const PATIENCE_MS = 60_000;

/** Retries an assertion until it holds. The engine answers in its own time. */
export async function eventually(check: () => Promise<void>) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}

export const becomes = <T>(actual: () => Promise<T>, expected: T) =>
  eventually(async () => assert.deepEqual(await actual(), expected));
