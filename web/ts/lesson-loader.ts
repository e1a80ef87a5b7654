// The reader of lessons holds a Markdown parser, so the page runs it only for a lesson that is not built in.

import type * as Reader from "./lesson-reader";

export async function readLesson(file: string): Promise<Reader.Lesson> {
  const url = new URL(`lesson-reader.js?${BUILD_HASH}`, import.meta.url);
  const reader: typeof Reader = await import(url.href).catch(() => {
    throw new Error("the reader of lessons could not be loaded; reload the page");
  });
  return reader.read(file);
}
